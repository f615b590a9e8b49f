import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { distinct } from '../../arbitraries/values.js';
import type { Case } from '../case.js';
import { suggestion } from '../check-options.js';
import { SetupError } from '../errors.js';
import { defineInvariant, type Invariant } from '../invariant.js';
import type { Settings } from '../options.js';
import { findingOf } from '../report/finding.js';
import { Redactor } from '../report/redact.js';
import type { Finding, ToolReport } from '../report/report.js';
import type { Tool, Tools } from '../tool.js';
import { BaseCaseFinder } from './base-cases.js';
import { catchEscapes } from './call-scope.js';
import { Campaign } from './campaign.js';
import { faultId } from './judge.js';
import { LiveWorld } from './live-world.js';
import { guardNetwork } from './network-guard.js';
import { Session } from './session.js';
import { prepare, type Prepared } from './subject.js';
import { checkDistinctNames } from './tool-list.js';

const LATE_WAIT_MS = 400;
const ESCAPES_PER_TOOL = 3;

/** Unwinds the run when its time is up or it is interrupted. */
export class Stopped extends Error {
  override readonly name = 'Stopped';
}

const hash = (text: string): number => createHash('sha256').update(text).digest().readUInt32BE();
const pendingTimers = (): number =>
  process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;

/** One set of tools on one world, from the first call to the clean-up. */
export class Run {
  tools: Tool[] = [];
  readonly session: Session;
  redactor = new Redactor([]);
  private readonly world: LiveWorld;
  private readonly finder: BaseCaseFinder;
  private readonly prepared = new Map<string, Prepared | string>();
  private readonly campaigns = new Map<string, Campaign>();
  private readonly found = new Map<string, Finding>();
  private readonly startedAt = performance.now();
  private readonly timersAtStart = pendingTimers();

  constructor(
    private readonly source: Tools,
    private readonly settings: Settings,
    private readonly builtIns: readonly Invariant[],
  ) {
    const { network, resume, onEvent } = settings;
    const deaths = resume?.deaths ?? [];
    for (const finding of resume?.findings ?? []) this.found.set(finding.id, finding);
    this.world = new LiveWorld(settings.world, source);
    this.session = new Session(this.world, this.toolNamed, {
      network,
      deaths,
      onEvent,
      checkpoint: () => this.checkpoint(),
    });
    this.finder = new BaseCaseFinder(this.session, () => this.helpers());
  }

  get findings(): Finding[] {
    return [...this.found.values()];
  }

  async open(): Promise<void> {
    catchEscapes();
    guardNetwork();
    const { world, settings } = this;
    const { tenants } = world.traits;
    await world.renew(tenants, 'reset');
    // Tenants may be given different tools.
    for (const tenant of typeof this.source === 'function' && tenants.length > 0 ? tenants : [tenants[0]]) {
      const { tools } = await world.request(tenant);
      checkDistinctNames(tools);
      this.tools = distinct([...this.tools, ...tools], ({ name }) => name);
    }
    await this.session.adopt();
    this.redactor = new Redactor(this.tools.flatMap(({ remote }) => remote?.secrets ?? []));
    const names = this.tools.map(({ name }) => name);
    const named = [
      ...(settings.only ?? []),
      ...(settings.exclude ?? []),
      ...this.tools.flatMap(({ setup = [] }) => setup.map(({ tool }) => tool)),
    ];
    const unknown = named.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new SetupError(`There is no tool named "${unknown}". ${suggestion(unknown, names)}`);
    for (const tool of this.selected()) {
      this.invariantsFor(tool);
      this.preparedOrReason(tool.name);
    }
  }

  close(): Promise<void> {
    return this.world.close();
  }

  /** The tools that this run judges. Shards go by name, so that adding a tool moves no other. */
  selected(): Tool[] {
    const { only, exclude = [], shard } = this.settings;
    return this.tools.filter(({ name }) => {
      return (
        (only?.includes(name) ?? true) &&
        !exclude.includes(name) &&
        (!shard || hash(name) % shard.of === shard.index - 1)
      );
    });
  }

  readonly toolNamed = (name: string): Prepared => {
    const prepared = this.preparedOrReason(name);
    if (typeof prepared === 'string') throw new SetupError(`Tool "${name}" cannot be called: ${prepared}.`);
    return prepared;
  };

  /** Why these calls cannot be made with today's tools and world, if they cannot. */
  obstacleTo(calls: Case): string | undefined {
    const { tenants } = this.world.traits;
    for (const { tool, tenant } of calls) {
      const prepared = this.preparedOrReason(tool);
      if (typeof prepared === 'string') return `"${tool}" cannot be called: ${prepared}`;
      if (tenant !== undefined && !tenants.includes(tenant)) return `the world has no tenant "${tenant}"`;
    }
    return undefined;
  }

  campaignFor(name: string): Campaign {
    if (!this.campaigns.has(name)) {
      const { session, finder, toolNamed } = this;
      const tool = toolNamed(name);
      const onFinding = (finding: Finding): void => this.record(finding);
      this.campaigns.set(
        name,
        new Campaign(tool, this.invariantsFor(tool.subject), { session, finder, toolNamed, onFinding }),
      );
    }
    return this.campaigns.get(name)!;
  }

  async test(tool: Tool, saved: readonly Case[], toolsLeft: number): Promise<void> {
    if (typeof this.preparedOrReason(tool.name) === 'string') {
      for (const finding of this.inspect(tool)) this.record(finding);
      return;
    }
    const cases = saved.filter((calls) => calls.at(-1)?.tool === tool.name && !this.obstacleTo(calls));
    const { seed, runs, timeSeconds = Infinity } = this.settings;
    // Most tools finish well within an even share of the time, so each may take a little more.
    const share = (timeSeconds * 1000 - (performance.now() - this.startedAt)) / Math.max(1, toolsLeft * 0.8);
    await this.campaignFor(tool.name).run(hash(`${seed} ${tool.name}`), tool.runs ?? runs, cases, share);
    await this.investigateEscapes();
  }

  /** The findings that need no call. */
  inspect(tool: Tool): Finding[] {
    return this.invariantsFor(tool).flatMap((invariant) => {
      const violation = tool.skip?.[invariant.name] ? undefined : invariant.inspect?.(tool);
      if (!violation || typeof violation !== 'object' || !('message' in violation)) return [];
      const id = faultId(
        violation.ofServer ? null : tool.name,
        invariant.name,
        violation.kind,
        violation.path,
      );
      return findingOf(tool.name, invariant, { ...violation, id, severity: violation.severity ?? 'error' });
    });
  }

  /** Gives timers that the tools left behind a moment to fire, since one of them may throw. */
  async awaitStragglers(): Promise<void> {
    const deadline = performance.now() + LATE_WAIT_MS;
    const isInProcess = this.tools.some(({ remote }) => !remote);
    do await sleep(1);
    while (isInProcess && pendingTimers() > this.timersAtStart && performance.now() < deadline);
    await this.investigateEscapes();
  }

  reportOn(tool: Tool, unfinishedBecause?: string): ToolReport {
    const prepared = this.preparedOrReason(tool.name);
    const report = this.campaigns.get(tool.name)?.report();
    if (report?.calls) {
      return this.redactor.toolReport(
        unfinishedBecause
          ? { ...report, notes: [...(report.notes ?? []), `Cut short: ${unfinishedBecause}.`] }
          : report,
      );
    }
    const reason = typeof prepared === 'string' ? prepared : (unfinishedBecause ?? 'it was not reached');
    const hasFailed = (name: string): boolean =>
      this.findings.some((finding) => finding.tool === tool.name && finding.invariant === name);
    const results = this.invariantsFor(tool).map(({ name }) => [
      name,
      hasFailed(name) ? { status: 'fail' } : { status: 'skipped', reason },
    ]);
    const why = typeof prepared === 'string' ? { skipped: reason } : { untested: reason };
    return this.redactor.toolReport({
      name: tool.name,
      calls: 0,
      reached: 0,
      succeeded: 0,
      ...why,
      invariants: Object.fromEntries(results),
    });
  }

  private record(raw: Finding): void {
    const known = this.found.get(raw.id);
    if (known && raw.tool === null && (known.calls.length > 0 || raw.calls.length === 0)) return;
    const finding = this.redactor.finding(raw);
    this.found.set(finding.id, finding);
    this.settings.onEvent?.({ type: 'finding', finding });
  }

  private async investigateEscapes(): Promise<void> {
    await sleep(0);
    const escapes = this.session.lateEscapes.splice(0);
    for (const [name, campaign] of this.campaigns) {
      const own = escapes.filter(({ calls }) => calls.at(-1)!.tool === name);
      const isKnown = (): boolean =>
        [...campaign.findings.values()].some(({ settleMs, flaky }) => settleMs !== undefined && !flaky);
      const sample = distinct([own[0], own[own.length >> 1], own.at(-1)], (escape) => escape).slice(
        0,
        ESCAPES_PER_TOOL,
      );
      for (const escape of sample)
        if (escape && !isKnown()) await campaign.investigateEscape(escape.calls, escape.afterMs);
    }
  }

  private preparedOrReason(name: string): Prepared | string {
    if (!this.prepared.has(name)) {
      const { timeoutMs, maxOutputChars, skip, exclude } = this.settings;
      const tool = this.tools.find((each) => each.name === name);
      const merged = tool && {
        ...tool,
        maxOutputChars: tool.maxOutputChars ?? maxOutputChars,
        skip: { ...skip, ...tool.skip },
      };
      this.prepared.set(
        name,
        !merged
          ? 'there is no such tool'
          : exclude?.includes(name)
            ? 'it is excluded'
            : prepare(merged, timeoutMs),
      );
    }
    return this.prepared.get(name)!;
  }

  /** With no world to undo it, a tool that the user did not select is not called at all. */
  private helpers(): Prepared[] {
    const { only, world } = this.settings;
    return this.tools.flatMap(({ name }) => {
      if ((!world || world.persistent) && only && !only.includes(name)) return [];
      try {
        return [this.preparedOrReason(name)].filter((prepared) => typeof prepared !== 'string');
      } catch {
        // An unselected tool's schema is not this run's concern.
        return [];
      }
    });
  }

  /** A user's invariant replaces a built-in one of the same name. */
  private invariantsFor(tool: Tool): Invariant[] {
    const added = [...(this.settings.invariants ?? []), ...(tool.invariants ?? [])].map(defineInvariant);
    const byName = new Map([...this.builtIns, ...added].map((invariant) => [invariant.name, invariant]));
    const known = [
      ...byName.keys(),
      ...this.tools.flatMap(({ invariants = [] }) => invariants.map(({ name }) => name)),
    ];
    const unknown = Object.keys({ ...this.settings.skip, ...tool.skip }).find(
      (name) => !known.includes(name),
    );
    if (unknown !== undefined)
      throw new SetupError(`There is no invariant named "${unknown}" to skip. ${suggestion(unknown, known)}`);
    return [...byName.values()];
  }

  private checkpoint(): void {
    const { signal, timeSeconds } = this.settings;
    if (signal?.aborted) throw new Stopped('the run was interrupted');
    if (timeSeconds !== undefined && performance.now() - this.startedAt > timeSeconds * 1000) {
      throw new Stopped('the time limit was reached');
    }
  }
}
