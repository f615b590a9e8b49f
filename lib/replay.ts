import { Run } from './engine/run.js';
import { isNamed, SetupError } from './errors.js';
import { BUILT_IN } from './invariants/index.js';
import { settingsFrom, type FuzzOptions } from './options.js';
import { findingOf } from './report/finding.js';
import { readFindings } from './report/files.js';
import type { Finding, Report } from './report/report.js';
import { fromTagged, mapArguments } from './report/tagged.js';
import type { Tools } from './tool.js';

export type StoredFinding = Pick<Finding, 'id' | 'tool' | 'invariant' | 'calls' | 'settleMs' | 'flaky'> &
  Partial<Pick<Finding, 'severity'>>;

export interface ReplayResult {
  id: string;
  tool: string | null;
  invariant: string;
  status: 'fixed' | 'still-failing' | 'could-not-run';
  message: string;
  /** The fault as it shows today. */
  finding?: Finding;
}

export interface Replay {
  status: Report['status'];
  results: ReplayResult[];
}

export interface ReplayOptions<Context = unknown> extends FuzzOptions<Context> {
  /** Replay only the finding with this id. */
  id?: string | undefined;
}

type Verdict = Pick<ReplayResult, 'status' | 'message' | 'finding'>;

const FLAKY_REPEATS = 10;
const FIXED: Verdict = { status: 'fixed', message: 'The invariant holds for the stored calls.' };
const couldNotRun = (message: string): Verdict => ({ status: 'could-not-run', message });

function stillFailing(run: Run, raw: Finding): Verdict {
  const finding = run.redactor.finding(raw);
  return { status: 'still-failing', message: finding.message, finding };
}

function inspectAgain(run: Run, { id, tool }: StoredFinding): Verdict {
  const tools = run.toolset.tools.filter(({ name }) => tool === null || name === tool);
  const finding = tools.flatMap((each) => run.inspect(each)).find((each) => each.id === id);
  return finding
    ? stillFailing(run, finding)
    : tools.length > 0
      ? FIXED
      : couldNotRun(`there is no tool "${tool}"`);
}

async function runAgain(
  run: Run,
  { id, invariant, calls, settleMs, flaky, severity = 'error' }: StoredFinding,
): Promise<Verdict> {
  const obstacle = run.toolset.obstacleTo(calls);
  if (obstacle) return couldNotRun(obstacle);
  const { tool } = calls.at(-1)!;
  const campaign = run.campaignFor(tool);
  const judge = campaign.judges.find((each) => each.invariant.name === invariant);
  if (!judge)
    return couldNotRun(
      campaign.report().invariants[invariant]?.reason ?? `there is no invariant "${invariant}"`,
    );
  for (let repeat = 0; repeat < (flaky ? FLAKY_REPEATS : 1); repeat++) {
    const trace = await run.session.run(calls, { fresh: true, settleMs });
    const blocked = trace.steps.find(({ outcome }) => outcome.kind === 'blocked');
    if (blocked) return couldNotRun(run.redactor.text(blocked.outcome.message ?? ''));
    const faults = await judge.faultsIn(trace, true);
    // A crash that has only changed its wording is not fixed.
    const serious = faults.filter(
      (each) => each.severity === 'error' || (each.id === id && severity === 'warning'),
    );
    const fault = serious.find((each) => each.id === id) ?? serious[0];
    if (fault)
      return stillFailing(
        run,
        findingOf(tool, judge.invariant, fault, { calls, steps: trace.steps, isFlaky: false, settleMs }),
      );
  }
  return FIXED;
}

/** Runs the stored calls of each finding again. `report` is a report, or the path of a saved one. */
export async function replay<Context = unknown>(
  report: string | { findings: readonly StoredFinding[] },
  tools: Tools<Context>,
  { id, ...options }: ReplayOptions<Context> = {},
): Promise<Replay> {
  if (typeof report !== 'string' && !Array.isArray(report?.findings))
    throw new SetupError('replay takes a report or its path, then the tools.');
  const all =
    typeof report === 'string' ? readFindings(report).findings : mapArguments(report.findings, fromTagged);
  const chosen = all.filter((finding) => id === undefined || finding.id === id);
  if (id !== undefined && chosen.length === 0) {
    throw new SetupError(
      `The report has no finding "${id}". Its ids are: ${all.map((finding) => finding.id).join(', ') || 'none'}.`,
    );
  }
  const run = new Run(tools, settingsFrom(options), BUILT_IN);
  const results: ReplayResult[] = [];
  try {
    await run.open();
    for (const finding of chosen) {
      const pending =
        finding.calls.length === 0 ? Promise.resolve(inspectAgain(run, finding)) : runAgain(run, finding);
      const verdict = await pending.catch((error: unknown) =>
        isNamed(error, 'Stopped') ? couldNotRun(error.message) : Promise.reject(error),
      );
      results.push({ id: finding.id, tool: finding.tool, invariant: finding.invariant, ...verdict });
    }
  } finally {
    await run.close();
  }
  const has = (status: ReplayResult['status']): boolean => results.some((result) => result.status === status);
  return { status: has('still-failing') ? 'fail' : has('could-not-run') ? 'error' : 'pass', results };
}
