import type { Call } from '../case.js';
import type { Severity } from '../invariant.js';
import type { OutcomeKind } from '../outcome/outcome.js';

export const FORMAT_VERSION = 1;

export interface Reply {
  kind: OutcomeKind;
  /** `returned`, `threw` and the like. */
  how: string;
  /** Printed as code, with long values cut. */
  text: string;
}

/** One distinct fault, with its smallest case. */
export interface Finding {
  id: string;
  /** Null for a fault of the server as a whole. */
  tool: string | null;
  invariant: string;
  severity: Severity;
  message: string;
  advice?: string;
  calls: Call[];
  /** What came back, for each call. */
  replies: Reply[];
  /** It did not recur on fresh state. */
  flaky?: true;
  /** Why it does not fail the run. */
  known?: string;
  stderr?: string;
  /** How long after the call its fault shows. */
  settleMs?: number;
}

export interface InvariantResult {
  status: 'pass' | 'fail' | 'skipped';
  reason?: string;
}

export interface ToolReport {
  name: string;
  calls: number;
  /** Calls that got past validation to the handler. */
  reached: number;
  succeeded: number;
  /** Why it was deliberately not called. */
  skipped?: string;
  /** Why it counts as not tested, although it should have been. */
  untested?: string;
  notes?: string[];
  invariants: Record<string, InvariantResult>;
}

export interface KnownFailure {
  id: string;
  reason: string;
  /** Run first, so that the entry does not depend on the seed. */
  calls?: readonly Call[];
}

/** How the command line found the tools, so that `replay` can find them again. Holds no secret. */
export type Source =
  | {
      type: 'module';
      path: string;
      imports?: string[];
      conditions?: string[];
      tsconfig?: string;
      network?: string;
      timeout?: number;
    } /** `needs` names the flags whose values were left out, such as `--env API_KEY`. */
  | { type: 'mcp'; command: string[]; flags: Record<string, unknown>; needs: string[] };

export interface Report {
  version: typeof FORMAT_VERSION;
  /** `error`: nothing failed, but not all could be tested. */
  status: 'pass' | 'fail' | 'error';
  seed: number;
  versions: Record<string, string>;
  tools: ToolReport[];
  findings: Finding[];
  failOn?: Severity;
  /** Why the run ended early, or could not test. */
  error?: string;
  /** Why the run ended before all its cases had run. */
  stopped?: string;
  /** Known failures that no longer occur. */
  stale?: { id: string; reason: string }[];
  shard?: { index: number; of: number };
  source?: Source;
}

export function failsRun({ severity, known }: Finding, failOn: Severity = 'error'): boolean {
  return known === undefined && (severity === 'error' || failOn === 'warning');
}

export function statusOf({ findings, failOn, stale, error }: Omit<Report, 'status'>): Report['status'] {
  if (stale?.length || findings.some((finding) => failsRun(finding, failOn))) return 'fail';
  return error === undefined ? 'pass' : 'error';
}

export const EXIT_CODES = { pass: 0, fail: 1, error: 2 } as const;
