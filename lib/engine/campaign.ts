import { Rng } from '../../arbitraries/rng.js';
import { lastGroupStart, type Case } from '../case.js';
import { isNamed, messageOf, SetupError } from '../errors.js';
import type { Invariant, Step, Survey } from '../invariant.js';
import { findingOf } from '../report/finding.js';
import type { Finding, InvariantResult, ToolReport } from '../report/report.js';
import type { BaseCaseFinder } from './base-cases.js';
import { CasePlan, type Planned } from './case-plan.js';
import { confirm, type Suspect } from './confirm.js';
import { Judge, type Fault } from './judge.js';
import { realValuesFor } from './real-values.js';
import { Samples } from './samples.js';
import type { Session, Trace } from './session.js';
import type { Prepared } from './subject.js';
import { Tally } from './tally.js';

export interface CampaignContext {
  session: Session;
  finder: BaseCaseFinder;
  toolNamed(name: string): Prepared;
  onFinding(finding: Finding): void;
}

const MAX_FINDINGS_PER_INVARIANT = 8;
const MAX_FLAKY_TRIES = 3;
const MAX_COSTLY_CASES = 4;
/** Past this many calls with no hang, random cases go without the guard against endless loops. */
const WARY_CALLS = 1000;
/** For a tool's generated cases. Each invariant's own cases get a quarter of it on top. */
const BUDGET_MS = { inProcess: 30_000, remote: 8000 };

/** Everything that is done to one tool. */
export class Campaign {
  readonly findings = new Map<string, Finding>();
  readonly tally = new Tally();
  readonly survey: Survey;
  readonly judges: Judge[] = [];
  private readonly skipped = new Map<string, string>();
  private readonly flakyTries = new Map<string, number>();
  private readonly costlyFields = new Set<string>();
  private readonly samples = new Samples();
  private readonly notes = new Set<string>();
  /** Valid input makes the better example, so these are looked into once more if it shows them too. */
  private readonly shownOnInvalidInput = new Set<string>();
  private costlyCases = 0;
  private allowanceMs = 0;

  constructor(
    private readonly tool: Prepared,
    private readonly invariants: readonly Invariant[],
    private readonly context: CampaignContext,
  ) {
    const { session, finder } = context;
    const { subject } = tool;
    const stageFor = (calls: Case): ReturnType<Session['stageFor']> =>
      session.stageFor(calls.slice(0, lastGroupStart(calls)));
    this.survey = {
      tool: subject,
      world: session.world.traits,
      successes: this.samples.successes,
      refusals: this.samples.refusals,
      leftovers: session.leftovers,
      baseCases: async () => (await finder.attemptsFor(tool)).map(({ calls }) => calls),
      realValues: async (calls, field, tenant) =>
        realValuesFor(await stageFor(calls), field, subject, tenant),
      stateBefore: async (calls) => (await stageFor(calls)).state,
    };
    for (const invariant of invariants) {
      const reason = subject.skip?.[invariant.name] ?? this.reasonToSkip(invariant);
      if (reason === undefined) this.judges.push(new Judge(invariant, this.survey, session));
      else this.skipped.set(invariant.name, reason);
    }
    for (const note of [
      ...tool.model.unserved.map(({ message }) => `An optional field was never sent. ${message}`),
      ...(subject.blindSpots ?? []),
    ]) {
      this.notes.add(note);
    }
  }

  async run(seed: number, runs: number, saved: readonly Case[], shareMs: number): Promise<void> {
    const { session, finder } = this.context;
    const { name, examples = [] } = this.tool.subject;
    const { tenants } = this.survey.world;
    session.onStep = (step: Step) => step.tool === name && this.tally.count(step);
    const budgetMs = Math.min(shareMs * 0.6, BUDGET_MS[this.tool.subject.remote ? 'remote' : 'inProcess']);
    try {
      for (const calls of saved) await this.judge(await session.run(calls), 'all');
      for (const args of examples) {
        await this.runCase({
          calls: [...finder.setupOf(this.tool, tenants[0]), { tool: name, tenant: tenants[0], args }],
        });
      }
      // The search for a good call is judged too: with no world, it may be the only time that a write succeeds.
      const searched: Trace[] = [];
      finder.onTrace = (trace) => trace.steps.at(-1)!.tool === name && searched.push(trace);
      await this.survey.baseCases();
      finder.onTrace = undefined;
      for (const trace of searched) await this.judge(trace);
      const plan = new CasePlan(this.tool, this.survey, finder, new Rng(seed));
      for (const [cases, share] of [
        [plan.fixed(), 0.8],
        [plan.random(runs), 0.2],
      ] as const) {
        this.allowanceMs = Math.max(0, this.allowanceMs) + budgetMs * share;
        for await (const planned of cases) if (!this.hasTime() || !(await this.runCase(planned))) break;
      }
      for (const judge of this.judges.filter(({ invariant }) => invariant.cases)) {
        this.allowanceMs = budgetMs / 4;
        await this.runOwnCases(judge);
      }
      for (const judge of this.judges.filter(({ invariant }) => invariant.inspect)) {
        for (const fault of judge.faultsOf(judge.invariant.inspect!(this.tool.subject))) {
          if (!this.findings.has(fault.id)) this.record(judge, findingOf(name, judge.invariant, fault));
        }
      }
    } finally {
      session.onStep = undefined;
    }
  }

  /** Pins a rejection that came after its call had ended on the case that started it. */
  async investigateEscape(calls: Case, afterMs: number): Promise<void> {
    const settleMs = Math.min(afterMs, 1000) + 20;
    await this.judge(await this.context.session.run(calls, { settleMs }), undefined, settleMs);
  }

  report(): ToolReport {
    const { tally } = this;
    const untested = tally.whyUntested();
    const results = this.invariants.map(({ name }): [string, InvariantResult] => {
      const found = [...this.findings.values()].filter(({ invariant }) => invariant === name);
      const judge = this.judges.find(({ invariant }) => invariant.name === name);
      if (found.some(({ severity }) => severity === 'error')) return [name, { status: 'fail' }];
      if (!judge) return [name, { status: 'skipped', reason: this.skipped.get(name)! }];
      if (untested && judge.invariant.check) return [name, { status: 'skipped', reason: untested }];
      if (judge.hasHeld || found.length > 0) return [name, { status: 'pass' }];
      const [commonest] = [...judge.abstentions].toSorted((a, b) => b[1] - a[1]);
      return [name, { status: 'skipped', reason: commonest?.[0] ?? 'no case could be judged' }];
    });
    const notes = [...this.notes, ...tally.notes()];
    return {
      name: this.tool.subject.name,
      calls: tally.calls,
      reached: tally.reached,
      succeeded: tally.succeeded,
      ...(untested && { untested }),
      ...(notes.length > 0 && { notes }),
      invariants: Object.fromEntries(results),
    };
  }

  private reasonToSkip(invariant: Invariant): string | undefined {
    try {
      const applies = invariant.appliesTo ? invariant.appliesTo(this.tool.subject, this.survey.world) : true;
      return typeof applies === 'string' ? applies : applies ? undefined : 'it does not apply to this tool';
    } catch (error) {
      throw new SetupError(`The appliesTo of invariant "${invariant.name}" threw: ${messageOf(error)}`);
    }
  }

  private hasTime(): boolean {
    if (this.allowanceMs <= 0) this.notes.add('Some cases were left out: its share of the time was used up.');
    return this.allowanceMs > 0;
  }

  private async timed(calls: Case, hurried: boolean): Promise<Trace> {
    const startedAt = performance.now();
    const trace = await this.context.session.run(calls, { hurried });
    if (trace.steps.at(-1)!.outcome.kind !== 'timed-out') this.allowanceMs -= performance.now() - startedAt;
    return trace;
  }

  /** Returns whether there is any point in running more. */
  private async runCase({ calls, field, isRandom }: Planned): Promise<boolean> {
    if (this.costlyCases >= MAX_COSTLY_CASES) {
      this.notes.add('Some cases were left out: it hung or died too often.');
      return false;
    }
    if (field !== undefined && this.costlyFields.has(field)) return true;
    const trace = await this.timed(
      calls,
      isRandom === true && this.costlyCases === 0 && this.tally.calls > WARY_CALLS,
    );
    if (trace.steps.some(({ outcome }) => outcome.kind === 'timed-out' || outcome.wasFatal)) {
      this.costlyCases++;
      if (field !== undefined) this.costlyFields.add(field);
    }
    await this.judge(trace);
    return !this.tally.isShutOut();
  }

  /** All run before any is judged: a check may switch the world, and then need not switch back for each. */
  private async runOwnCases(judge: Judge): Promise<void> {
    if (!judge.invariant.cases || this.costlyCases >= MAX_COSTLY_CASES || this.tally.isShutOut()) return;
    const traces: Trace[] = [];
    try {
      const cases: Case[] = [];
      for await (const calls of await judge.invariant.cases(this.survey)) cases.push(calls);
      for (const calls of cases) {
        if (this.hasTime()) traces.push(await this.timed(calls, false));
      }
    } catch (error) {
      if (isNamed(error, 'SetupError', 'Stopped')) throw error;
      throw new SetupError(`The cases of invariant "${judge.invariant.name}" failed: ${messageOf(error)}`, {
        cause: error,
      });
    }
    for (const trace of traces) await this.judge(trace, judge);
  }

  private async judge(trace: Trace, owner?: Judge | 'all', settleMs?: number): Promise<void> {
    const last = trace.steps.at(-1)!;
    if (last.tool !== this.tool.subject.name) return;
    if (last.verdict.valid && !owner) this.samples.note(trace);
    const { history } = this.context.session;
    for (const judge of this.judges) {
      const pending = judge.faultsIn(trace, owner === 'all' || owner === judge);
      for (const fault of pending instanceof Promise ? await pending : pending) {
        if (this.isNews(judge, fault) || (last.verdict.valid && this.shownOnInvalidInput.delete(`${fault.id} ${fault.severity}`)))
          await this.investigate({ judge, fault, trace, history: history.slice(0, -1), settleMs });
      }
    }
  }

  private isNews(judge: Judge, { id, severity }: Fault): boolean {
    const known = this.findings.get(id);
    if (known?.flaky) return (this.flakyTries.get(id) ?? 0) < MAX_FLAKY_TRIES;
    if (known)
      return (
        known.severity === 'warning' &&
        severity === 'error' &&
        (this.flakyTries.get(id) ?? 0) < MAX_FLAKY_TRIES
      );
    const siblings = [...this.findings.values()].filter(
      (other) => other.invariant === judge.invariant.name && other.severity === severity,
    );
    if (siblings.length >= MAX_FINDINGS_PER_INVARIANT)
      this.notes.add(`Only the first ${siblings.length} ${judge.invariant.name} ${severity}s are listed.`);
    return siblings.length < MAX_FINDINGS_PER_INVARIANT;
  }

  private async investigate(suspect: Suspect): Promise<void> {
    const { session, toolNamed } = this.context;
    const { judge, fault } = suspect;
    const confirmed = await confirm(suspect, session, toolNamed);
    if (confirmed.isFlaky) this.flakyTries.set(fault.id, (this.flakyTries.get(fault.id) ?? 0) + 1);
    if (confirmed.isFlaky && this.findings.has(fault.id)) return;
    const { calls, trace, isFlaky } = confirmed;
    this.shownOnInvalidInput.delete(`${fault.id} warning`);
    if (!trace.steps.at(-1)!.verdict.valid) this.shownOnInvalidInput.add(`${fault.id} ${confirmed.fault.severity}`);
    const evidence = { calls, steps: trace.steps, isFlaky, settleMs: suspect.settleMs };
    this.record(judge, findingOf(this.tool.subject.name, judge.invariant, confirmed.fault, evidence));
  }

  private record(judge: Judge, finding: Finding): void {
    this.findings.set(finding.id, finding);
    if (finding.severity === 'error') judge.reported.add(finding.id);
    this.context.onFinding(finding);
  }
}
