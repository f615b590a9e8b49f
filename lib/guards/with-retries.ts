import { guard, signalsIn, type Guarded } from './guarded.js';

export interface RetryOptions {
  /** Calls in all, the first included. Default: 3. */
  attempts?: number;
  /** Default: errors whose `retryable` is true. Do not retry a side effect that may have happened. */
  retryable?: (error: unknown) => boolean;
  /** The first delay. Each later one is twice as long, up to 30 s. Default: 100. */
  delayMs?: number;
  /** The share of a delay that may be cut off at random, from 0 to 1. Default: 0.5. */
  jitter?: number;
  sleep?: (ms: number) => unknown;
}

const MAX_DELAY_MS = 30_000;

const wait = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
const saysRetryable = (error: unknown): boolean => Object(error).retryable === true;

/** Tries again with growing delays, and lets the last error out. It gives up once its caller's signal has aborted. */
export function withRetries<Args extends unknown[], Result>(
  run: (...args: Args) => Result,
  options: RetryOptions = {},
): Guarded<Args, Result> {
  const { attempts = 3, retryable = saysRetryable, delayMs = 100, jitter = 0.5, sleep = wait } = options;
  if (!Number.isInteger(attempts) || attempts < 1)
    throw new RangeError('withRetries: attempts must be a whole number, 1 or more.');
  if (!(jitter >= 0 && jitter <= 1 && delayMs >= 0))
    throw new RangeError('withRetries: jitter must be from 0 to 1, and delayMs 0 or more.');
  if (typeof retryable !== 'function' || typeof sleep !== 'function')
    throw new TypeError('withRetries: retryable and sleep must be functions.');
  return (...args) => {
    const isAborted = (): boolean => signalsIn(args).some(({ aborted }) => aborted);
    async function backOff(attempt: number, error: unknown): Promise<void> {
      if (attempt === attempts || !retryable(error) || isAborted()) throw error;
      const longest = Math.min(delayMs * 2 ** (attempt - 1), Math.max(delayMs, MAX_DELAY_MS));
      await sleep(longest * (1 - jitter * Math.random()));
      if (isAborted()) throw error;
    }
    return guard(() => run(...args), {
      async promise(first) {
        for (let attempt = 1; ; attempt++) {
          try {
            return await (attempt === 1 ? first : run(...args));
          } catch (error) {
            await backOff(attempt, error);
          }
        }
      },
      async *stream(first) {
        for (let attempt = 1; ; attempt++) {
          try {
            return yield* attempt === 1 ? first : (run(...args) as AsyncIterable<unknown>);
          } catch (error) {
            await backOff(attempt, error);
          }
        }
      },
    });
  };
}
