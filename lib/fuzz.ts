import { Run } from './engine/run.js';
import { isNamed, SetupError } from './errors.js';
import { BUILT_IN } from './invariants/index.js';
import { settingsFrom, type FuzzOptions, type Settings } from './options.js';
import { taggedCopy } from './report/files.js';
import { addToSaved, readBaseline, readSaved } from './report/known.js';
import { inOrder } from './report/merge.js';
import {
  FORMAT_VERSION,
  statusOf,
  type KnownFailure,
  type Report,
  type ToolReport,
} from './report/report.js';
import type { Tools } from './tool.js';
import { versions } from './versions.js';

interface Ending {
  stopped?: string;
  error?: string;
}

/** A tool of the user's own must be tested. Of a server's tools, at least one must. */
function whyNotTested(run: Run, tools: ToolReport[], { shard, signal }: Settings): string | undefined {
  if (signal?.aborted) return 'The run was interrupted.';
  const isOwn = (name: string): boolean =>
    run.toolset.tools.some((tool) => tool.name === name && !tool.remote);
  const untested = tools.filter((tool) => tool.untested && isOwn(tool.name)).map(({ name }) => name);
  if (untested.length > 0) return `Untested: ${untested.join(', ')}.`;
  if (tools.some(({ succeeded }) => succeeded > 0) || (shard && tools.every(({ skipped }) => skipped)))
    return undefined;
  const [reason] = tools.map(({ untested: why, skipped }) => why ?? skipped);
  return `No tool was tested${reason ? `: ${reason}` : ''}.`;
}

/** An entry is stale only if this run would have shown its fault, had it still been there. */
function staleAmong(
  known: KnownFailure[],
  run: Run,
  tools: ToolReport[],
  { only, exclude, shard }: Settings,
): KnownFailure[] {
  const isWholeRun = !only && !exclude && !shard;
  return known.filter(({ id, calls }) => {
    const name = calls?.at(-1)?.tool;
    if (run.findings.some((finding) => finding.id === id)) return false;
    if (name === undefined) return isWholeRun && tools.every(({ untested }) => !untested);
    const report = tools.find((tool) => tool.name === name);
    return report
      ? !report.skipped && !report.untested
      : !run.toolset.tools.some((tool) => tool.name === name);
  });
}

function reportOf(
  run: Run,
  settings: Settings,
  known: KnownFailure[],
  finished: Set<string>,
  ending: Ending,
): Report {
  const { seed, failOn, shard, resume } = settings;
  const tools = run.toolset.selected().map((tool) => {
    const earlier = resume?.tools.find(({ name }) => name === tool.name);
    return (
      earlier ??
      run.reportOn(tool, finished.has(tool.name) ? undefined : (ending.stopped ?? 'the run broke off'))
    );
  });
  const findings = run.findings.map((finding) => {
    const entry = known.find(({ id }) => id === finding.id);
    return entry ? { ...finding, known: entry.reason } : finding;
  });
  const stale =
    ending.stopped || ending.error
      ? []
      : staleAmong(known, run, tools, settings).map(({ id, reason }) => ({ id, reason }));
  const error = ending.error ?? whyNotTested(run, tools, settings);
  const body = inOrder({
    seed,
    versions: versions(),
    failOn,
    ...(shard && { shard }),
    ...(ending.stopped && { stopped: ending.stopped }),
    ...(error && { error: run.redactor.text(error) }),
    ...(stale.length > 0 && { stale }),
    tools,
    findings,
  });
  const report: Report = {
    version: FORMAT_VERSION,
    status: statusOf({ version: FORMAT_VERSION, ...body }),
    ...body,
  };
  // So that `JSON.stringify(report)` works, and replays, whatever the arguments hold.
  return Object.defineProperty(report, 'toJSON', { value: () => taggedCopy(report) });
}

/**
 * Calls the tools with generated input, and reports each distinct fault once. It rejects with a `SetupError`
 * when the options, a schema or the world are at fault; that error's `report` holds what was found until then.
 */
export async function fuzz<Context = unknown>(
  tools: Tools<Context>,
  options: FuzzOptions<Context> = {},
): Promise<Report> {
  const settings = settingsFrom(options);
  const { onEvent, resume } = settings;
  const known = [...(settings.known ?? []), ...(settings.baseline ? readBaseline(settings.baseline) : [])];
  const stored = [...known, ...(settings.saved ? readSaved(settings.saved) : [])].flatMap(({ calls }) =>
    calls ? [calls] : [],
  );
  const run = new Run(tools, settings, BUILT_IN);
  const finished = new Set(resume?.tools.map(({ name }) => name));
  const ending: Ending = {};
  let isOpen = false;
  try {
    try {
      await run.open();
      isOpen = true;
      const selected = run.toolset.selected();
      onEvent?.({ type: 'run-started', tools: selected.map(({ name }) => name), seed: settings.seed });
      for (const tool of selected.filter(({ name }) => !finished.has(name))) {
        onEvent?.({ type: 'tool-started', tool: tool.name });
        await run.test(tool, stored, selected.length - finished.size);
        finished.add(tool.name);
        onEvent?.({ type: 'tool-finished', report: run.reportOn(tool) });
      }
      await run.awaitStragglers();
    } catch (error) {
      if (!isNamed(error, 'Stopped')) {
        // The first error is the cause; a failure to clean up after it would only hide that.
        await run.close().catch(() => {});
        throw error;
      }
      ending.stopped = error.message;
    }
    await run.close();
  } catch (error) {
    if (!isOpen || !isNamed(error, 'SetupError')) throw error;
    const report = reportOf(run, settings, known, finished, { error: error.message });
    throw Object.assign(new SetupError(run.redactor.text(error.message), { cause: error.cause }), { report });
  }
  const report = reportOf(run, settings, known, finished, ending);
  if (settings.saved) addToSaved(settings.saved, report.findings);
  return report;
}
