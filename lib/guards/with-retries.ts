import type { Guarded } from './results.js';

export interface RetryOptions {
  /** Calls in all, the first included. Default: 3. */
  attempts?: number;
  /** Default: errors whose `retryable` is true. Do not retry a side effect that may have happened. */
  retryable?: (error: unknown) => boolean;
  /** The first delay. Each later one is twice as long. Default: 100. */
  delayMs?: number;
  /** The share of a delay that may be cut off at random, from 0 to 1. Default: 0.5. */
  jitter?: number;
  sleep?: (ms: number) => unknown;
}

const wait = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
const saysRetryable = (error: unknown): boolean => Object(error).retryable === true;

/** Tries again with growing delays, and lets the last error out. */
export function withRetries<Args extends unknown[], Result>(
  run: (...args: Args) => Result,
  options: RetryOptions = {},
): Guarded<Args, Result> {
  const { attempts = 3, retryable = saysRetryable, delayMs = 100, jitter = 0.5, sleep = wait } = options;
  if (!Number.isInteger(attempts) || attempts < 1)
    throw new RangeError('withRetries: attempts must be a whole number, 1 or more.');
  if (!(jitter >= 0 && jitter <= 1 && delayMs >= 0))
    throw new RangeError('withRetries: jitter must be from 0 to 1, and delayMs 0 or more.');
  return async (...args): Promise<Awaited<Result>> => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await run(...args);
      } catch (error) {
        if (attempt === attempts || !retryable(error)) throw error;
        await sleep(delayMs * 2 ** (attempt - 1) * (1 - jitter * Math.random()));
      }
    }
  };
}
