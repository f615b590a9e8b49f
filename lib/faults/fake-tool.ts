import { sleep } from './fake-clock.js';

export type Behaviour = { returns: unknown } | { throws: unknown } | { hangs: true };

export interface FakeTool {
  (args?: unknown): Promise<unknown>;
  /** The arguments of each call so far. */
  calls: unknown[];
}

export function act(behaviour: Behaviour): unknown {
  if ('throws' in behaviour) throw behaviour.throws;
  return 'hangs' in behaviour ? new Promise(() => {}) : behaviour.returns;
}

/** A handler that follows a script, one entry for each call, and then repeats the last. Each call takes `costMs`. */
export function fakeTool(script: readonly Behaviour[], { costMs = 0 } = {}): FakeTool {
  if (!Array.isArray(script) || script.length === 0)
    throw new TypeError('fakeTool takes an array of { returns }, { throws } or { hangs: true }.');
  const calls: unknown[] = [];
  async function run(args?: unknown): Promise<unknown> {
    const behaviour = script[Math.min(calls.push(args), script.length) - 1]!;
    if (costMs > 0) await sleep(costMs);
    return act(behaviour);
  }
  return Object.assign(run, { calls });
}
