import { syncBuiltinESMExports } from 'node:module';
import { install } from '@sinonjs/fake-timers';

/** How a task ended, and how much fake time it took. */
export type Timed<T> = { elapsedMs: number } & (
  { status: 'returned'; value: T } | { status: 'threw'; error: unknown } | { status: 'hung' }
);

const HOUR_MS = 3_600_000;
const MAX_TIMERS = 10_000;
/** Real time for which a task that has no timer left may still be loading a module or reading a file. */
const REAL_WAIT_MS = 40;
const { setTimeout: realSetTimeout } = globalThis;

/** Waits on the clock that is in force: fake time inside `onFakeClock`. */
export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

function timeoutSignal(ms: number): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new DOMException('The operation timed out.', 'TimeoutError')), ms);
  return controller.signal;
}

function installClock(): { clock: ReturnType<typeof install>; uninstall(): void } {
  const clock = install({
    now: Date.UTC(2030, 0, 1),
    toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance', 'hrtime'],
    shouldClearNativeTimers: true,
  });
  // The library reaches neither `AbortSignal.timeout` nor the names that modules import from `node:timers`.
  const { timeout } = AbortSignal;
  AbortSignal.timeout = timeoutSignal;
  syncBuiltinESMExports();
  return {
    clock,
    uninstall() {
      clock.uninstall();
      AbortSignal.timeout = timeout;
      syncBuiltinESMExports();
    },
  };
}

/** Runs a task with fake timers, `Date` and `performance`, and moves time on whenever the task waits. */
export async function onFakeClock<T>(task: () => T, limitMs = HOUR_MS): Promise<Timed<Awaited<T>>> {
  const { clock, uninstall } = installClock();
  const startedAt = clock.now;
  let ending: Timed<Awaited<T>> | undefined;
  const settled = (async (): Promise<Awaited<T>> => await task())().then(
    (value) => (ending = { status: 'returned', value, elapsedMs: clock.now - startedAt }),
    (error: unknown) => (ending = { status: 'threw', error, elapsedMs: clock.now - startedAt }),
  );
  try {
    for (let fired = 0; fired < MAX_TIMERS && clock.now - startedAt <= limitMs; fired++) {
      await new Promise((resolve) => setImmediate(resolve));
      if (!ending && clock.countTimers() === 0)
        await Promise.race([settled, new Promise((resolve) => realSetTimeout(resolve, REAL_WAIT_MS))]);
      if (ending || clock.countTimers() === 0) break;
      clock.next();
    }
    return ending ?? { status: 'hung', elapsedMs: clock.now - startedAt };
  } finally {
    uninstall();
  }
}
