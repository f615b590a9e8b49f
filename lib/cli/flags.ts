import type { NetworkPolicy } from '../engine/network-policy.js';
import { SetupError } from '../errors.js';
import type { Severity } from '../invariant.js';
import type { FuzzOptions } from '../options.js';
import type { Runner } from '../report/regression-test.js';

interface ServerFlags {
  url?: string;
  header?: string[];
  env?: string[];
  writes?: boolean;
  sandbox?: boolean | string;
  rate?: number;
  startTimeout?: number;
  mcpConfig?: string;
  server?: string;
  config?: string;
}

export interface Flags extends ServerFlags {
  seed?: number;
  runs?: number;
  timeout?: number;
  time?: number;
  only?: string[];
  exclude?: string[];
  shard?: { index: number; of: number };
  failOn?: Severity;
  baseline?: string;
  updateBaseline?: boolean;
  saved?: string | false;
  json?: string;
  junit?: string;
  markdown?: string;
  import?: string[];
  conditions?: string[];
  tsconfig?: string;
  network?: string;
  verbose?: boolean;
  id?: string;
  module?: string;
  runner?: Runner;
  strict?: boolean;
  snapshot?: string;
  updateSnapshot?: boolean;
  skip?: string[];
  /** Set by `lint`, which calls no tool, not even to read a server's state. */
  isListingOnly?: boolean;
}

export function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

/** Only what the user has set, so that the rest can come from the module or the config file. */
export function optionsFrom(flags: Flags): FuzzOptions {
  const { seed, runs, timeout, time, only, exclude, shard, failOn, network } = flags;
  const policy =
    network &&
    (['loopback', 'none', 'any'].includes(network) ? (network as NetworkPolicy) : network.split(','));
  // A flag outranks the environment, which outranks the code.
  if (seed !== undefined) delete process.env.TOOLSHAKE_SEED;
  if (runs !== undefined) delete process.env.TOOLSHAKE_RUNS;
  return withoutUndefined({
    seed,
    runs,
    timeoutMs: timeout,
    timeSeconds: time,
    only,
    exclude,
    shard,
    failOn,
    network: policy || undefined,
  });
}

export function pairsFrom(texts: string[] | undefined, separator: '=' | ':'): Record<string, string> {
  const pairs = (texts ?? []).map((text) => {
    const at = text.indexOf(separator);
    // The text is not repeated: it may be a secret.
    if (at < 1)
      throw new SetupError(separator === '=' ? '--env takes KEY=VALUE.' : '--header takes "Name: value".');
    return [text.slice(0, at).trim(), separator === ':' ? text.slice(at + 1).trim() : text.slice(at + 1)];
  });
  return Object.fromEntries(pairs) as Record<string, string>;
}
