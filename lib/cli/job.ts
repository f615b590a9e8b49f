import type { Resume } from '../engine/events.js';
import type { FuzzOptions } from '../options.js';
import type { Replay } from '../replay.js';
import type { Finding, Report, ToolReport } from '../report/report.js';

/** What the supervisor asks of its worker. It travels as JSON, with arguments tagged. */
export interface Job {
  module: string;
  options: FuzzOptions;
  /** Used where neither a flag nor the module sets one, so that a restarted worker repeats the same run. */
  seed: number;
  resume: Resume;
  /** Replay this report rather than fuzz. */
  replay?: { path: string; id: string | undefined } | undefined;
}

/** One line of JSON each, written synchronously: the worker may not live to flush a buffer. */
export type Message =
  | { type: 'run-started'; tools: string[]; seed: number }
  | { type: 'tool-started'; tool: string }
  | { type: 'call-started'; key: string; timeoutMs: number }
  | { type: 'call-finished' }
  | { type: 'finding'; finding: Finding }
  | { type: 'tool-finished'; report: ToolReport }
  | { type: 'done'; report?: Report | undefined; replay?: Replay; error?: string };

/** The worker's file descriptor for messages. */
export const MESSAGE_FD = 3;
