import { withValueAt } from '../../arbitraries/values.js';
import { caseKey, type Case } from '../case.js';
import type { Finding, ToolReport } from '../report/report.js';

export type RunEvent =
  | { type: 'run-started'; tools: string[]; seed: number }
  | { type: 'tool-started'; tool: string }
  /** `calls` ends with the call or the parallel group that starts now. */
  | { type: 'call-started'; calls: Case; timeoutMs: number }
  | { type: 'call-finished' }
  | { type: 'finding'; finding: Finding }
  | { type: 'tool-finished'; report: ToolReport };

/** A call that killed or froze an earlier process. It is not made again: its outcome is known. */
export interface Death {
  /** The `deathKey` of its case. */
  key: string;
  hung: boolean;
  message: string;
}

/** What an earlier process had done when it died. */
export interface Resume {
  deaths: Death[];
  tools: ToolReport[];
  findings: Finding[];
}

/** Leaves out referenced values, which differ from one process to the next. */
export function deathKey(calls: Case): string {
  return caseKey(
    calls.map((call) => ({
      ...call,
      args: (call.refs ?? []).reduce((args, { at }) => withValueAt(args, at, null), call.args),
    })),
  );
}
