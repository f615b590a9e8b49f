import { AsyncLocalStorage } from 'node:async_hooks';
import type { NetworkPolicy } from './network-policy.js';

/** Follows one call through all the async work that it starts. */
export interface CallScope {
  network: NetworkPolicy;
  /** The address that the call tried to reach and was not allowed to. */
  blocked?: string;
  /** Receives what escapes the call's own promise: an unhandled rejection, an uncaught throw, an exit. */
  onEscape(how: string, error: unknown): void;
}

// Kept on the global object, so that two copies of toolshake patch the process only once.
const shared = ((globalThis as Record<symbol, unknown>)[Symbol.for('toolshake.scope')] ??= {
  storage: new AsyncLocalStorage<CallScope | undefined>(),
  patched: new Set<string>(),
}) as { storage: AsyncLocalStorage<CallScope | undefined>; patched: Set<string> };

export const callScope = shared.storage;

export function patchOnce(name: string, patch: () => void): void {
  if (shared.patched.size < shared.patched.add(name).size) patch();
}

const ESCAPES: Record<string, string> = {
  unhandledRejection: 'an unhandled rejection',
  uncaughtException: 'an uncaught exception',
};

/** Outside a call's scope the process behaves as before, so the test runner's own handlers still work. */
export function catchEscapes(): void {
  patchOnce('emit', () => {
    const emit = process.emit.bind(process) as (event: string, ...rest: unknown[]) => boolean;
    // A listener would not do: the runner's listener would hear the event too, and fail an unrelated test.
    process.emit = ((event: string, ...rest: unknown[]) => {
      const scope = Object.hasOwn(ESCAPES, event) ? callScope.getStore() : undefined;
      if (!scope) return emit(event, ...rest);
      scope.onEscape(ESCAPES[event]!, rest[0]);
      return true;
    }) as typeof process.emit;
  });
  patchOnce('exit', () => {
    const exit = process.exit.bind(process);
    process.exit = (code) => {
      const scope = callScope.getStore();
      if (!scope) return exit(code);
      const error = new Error(`process.exit(${code ?? ''})`);
      scope.onEscape('an exit', error);
      throw error;
    };
  });
}
