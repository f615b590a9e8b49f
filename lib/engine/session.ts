import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { caseKey, lastGroupStart, type Call, type Case } from '../case.js';
import { SetupError } from '../errors.js';
import type { Step } from '../invariant.js';
import { excuseStoredText } from '../outcome/classify.js';
import { stringsIn } from '../outcome/crashes.js';
import { Outcome } from '../outcome/outcome.js';
import type { Snapshot } from '../state/records.js';
import { deathKey, type Death, type RunEvent } from './events.js';
import { invoke, type Invoked } from './invoke.js';
import type { LiveWorld, Renewal } from './live-world.js';
import type { NetworkPolicy } from './network-policy.js';
import { resolved } from './references.js';
import type { Prepared } from './subject.js';

export interface RunOptions {
  tenants?: readonly string[] | undefined;
  /** Start from new state even if the present state looks untouched. */
  fresh?: boolean;
  /** Skip the protection against endless synchronous loops, for speed. */
  hurried?: boolean | undefined;
  /** Where the world is slow to reset, go on from what earlier cases have left. */
  toleratesUsedState?: boolean | undefined;
  watchesKeys?: boolean | undefined;
  /** Give the handler a moment to release what it has opened. */
  patient?: boolean;
  /** How long to wait for a rejection that comes after the call has ended. */
  settleMs?: number | undefined;
}

/** A case that has been run. */
export interface Trace {
  steps: Step[];
  tenants: readonly string[];
  before: Snapshot;
  after: Snapshot;
  emitted: unknown[];
  resourcesOpened: number;
  isOnUsedState: boolean;
}

/** The world after a case's leading calls. Further cases with the same lead reuse it while it stays untouched. */
export interface Stage {
  steps: Step[];
  /** Before the leading calls, and after them. */
  initial: Snapshot;
  state: Snapshot;
}

export interface SessionOptions {
  network: NetworkPolicy;
  deaths: readonly Death[];
  onEvent: ((event: RunEvent) => void) | undefined;
  /** Throws when the run is to end early. */
  checkpoint(): void;
}

const CALLS_PER_TURN = 100;
const RELEASE_WAIT_MS = 25;
const HISTORY = 20;
const MAX_LATE_ESCAPES = 1000;
const MAX_LEFTOVERS = 10_000;
const MAX_USED_RUNS = 60;
const MAX_RETRIES = 5;

/** Runs cases, each on fresh state, renewing the world no more often than it must. */
export class Session {
  /** Cases from which something escaped after they had been judged. */
  readonly lateEscapes: { calls: Case; afterMs: number }[] = [];
  /** The latest cases since the world was last renewed. Any of them may have left unseen state behind. */
  history: Case[] = [];
  /** While a finding gets its last check, this many of the next renewals are restarts. */
  restartsOwed = 0;
  renewals = 0;
  /** Short texts that writes have accepted and that no renewal is sure to have removed. */
  readonly leftovers = new Set<string>();
  onStep: ((step: Step) => void) | undefined;
  private stage: (Stage & { key: string; lead: Case; isPristine: boolean }) | undefined;
  private renewal: Renewal = 'reset';
  private callsSinceTurn = 0;
  private usedRuns = 0;
  /** Leads that have been seen to end, and so need no guard against an endless loop. */
  private readonly endedLeads = new Set<string>();

  constructor(
    readonly world: LiveWorld,
    private readonly toolNamed: (name: string) => Prepared,
    private readonly options: SessionOptions,
  ) {}

  /** Takes over the state that was made to list the tools. */
  async adopt(): Promise<void> {
    const state = await this.world.snapshot();
    this.stage = { key: '', lead: [], steps: [], initial: state, state, isPristine: true };
  }

  async stageFor(lead: Case, options: RunOptions = {}): Promise<Stage> {
    const { world } = this;
    const tenants = options.tenants ?? world.traits.tenants;
    const hasSameTenants = tenants === world.tenants || tenants.join('\0') === world.tenants.join('\0');
    const isTooUsed = this.usedRuns > 0 && !options.toleratesUsedState;
    const usable = options.fresh || !hasSameTenants || isTooUsed ? undefined : this.stage;
    const isSameLead =
      usable?.lead.length === lead.length && lead.every((call, index) => call === usable.lead[index]);
    const key = isSameLead ? usable.key : caseKey(lead);
    if (usable?.key === key) return usable;
    this.stage = undefined;
    const goesOn =
      options.toleratesUsedState && world.isSlowToReset && hasSameTenants && this.renewal === 'reset';
    if (!usable?.isPristine && goesOn && this.usedRuns < MAX_USED_RUNS) this.usedRuns++;
    else if (!usable?.isPristine) {
      const how =
        (this.restartsOwed-- > 0 || options.fresh) && this.renewal === 'reset' ? 'restart' : this.renewal;
      await world.renew(tenants, how);
      this.renewals++;
      if (world.traits.isFresh && (how !== 'reset' || !world.hasShallowReset)) this.leftovers.clear();
      [this.renewal, this.history, this.usedRuns] = ['reset', [], 0];
    }
    const initial = usable?.isPristine ? usable.state : await world.snapshot();
    let state = initial;
    const steps: Step[] = [];
    const leadOptions = { ...options, hurried: options.hurried || this.endedLeads.has(key) };
    while (steps.length < lead.length) {
      const end = lead.findIndex((call, index) => index > steps.length && !call.parallel);
      steps.push(
        ...(await this.runGroup(
          lead.slice(0, end < 0 ? undefined : end),
          steps,
          [initial, state],
          leadOptions,
        )),
      );
      if (lead[steps.length]?.refs || steps.length === lead.length) state = await world.snapshot();
    }
    const isPristine =
      state === initial && !world.traits.countsResources && !steps.some((step) => this.mayHaveWritten(step));
    const stage = { key, lead, steps, initial, state, isPristine: isPristine || lead.length === 0 };
    if (this.renewal === 'reset') this.stage = stage;
    if (this.renewal === 'reset' && this.endedLeads.size < MAX_LEFTOVERS) this.endedLeads.add(key);
    return stage;
  }

  async run(calls: Case, options: RunOptions = {}): Promise<Trace> {
    const { world } = this;
    const { exists } = world;
    const { countsResources } = world.traits;
    this.options.checkpoint();
    const {
      steps: lead,
      initial,
      state: before,
    } = await this.stageFor(calls.slice(0, lastGroupStart(calls)), options);
    const emittedBefore = exists ? (await world.emitted()).length : 0;
    const openBefore = countsResources ? await world.openResources() : 0;
    const stage = this.stage;
    this.stage = undefined;
    const group = await this.runGroup(calls, lead, [initial, before], options);
    if (options.settleMs !== undefined) await this.settle(group, options.settleMs);

    const isStuck = this.renewal === 'rebuild';
    const isReached = group.some(({ outcome }) => outcome.reached !== false);
    const looks = exists && isReached && !isStuck;
    // A release that the handler does not await is still a release.
    if (looks && countsResources && (await world.openResources()) > openBefore)
      await (options.patient ? sleep(RELEASE_WAIT_MS) : nextTurn());
    const resourcesOpened = looks && countsResources ? (await world.openResources()) - openBefore : 0;
    const after = looks ? await world.snapshot() : before;
    const emitted = looks ? (await world.emitted()).slice(emittedBefore) : [];
    const isTouched =
      isStuck || after !== before || resourcesOpened !== 0 || group.some((step) => this.mayHaveWritten(step));
    if (!isTouched) this.stage = stage;
    if (isReached && this.history.push(calls) > HISTORY) this.history.shift();
    return {
      steps: [...lead, ...group],
      tenants: world.tenants,
      before,
      after,
      emitted,
      resourcesOpened,
      isOnUsedState: this.usedRuns > 0,
    };
  }

  /** State that the snapshot does not show must not carry over either. */
  private mayHaveWritten({ tool, outcome }: Step): boolean {
    const { subject } = this.toolNamed(tool);
    if (outcome.wasFatal) return true;
    if (outcome.reached === false || !subject.mayWrite) return false;
    return outcome.kind === 'ok' || !this.world.traits.showsState;
  }

  private async settle(group: Step[], limitMs: number): Promise<void> {
    const deadline = performance.now() + limitMs;
    do await sleep(1);
    while (performance.now() < deadline && !group.some(({ outcome }) => outcome.crash));
  }

  /** Runs the calls that `earlier` does not cover yet, all at once. */
  private async runGroup(
    calls: Case,
    earlier: Step[],
    states: Snapshot[],
    options: RunOptions,
  ): Promise<Step[]> {
    // Handlers that never touch I/O would otherwise starve timers, signals and rejection tracking.
    if (++this.callsSinceTurn >= CALLS_PER_TURN) this.callsSinceTurn = await nextTurn(0);
    const group = calls.slice(earlier.length).map((call) => resolved(call, earlier, states));
    const starters: (() => Promise<Step>)[] = [];
    for (const call of group) starters.push(await this.prepareCall(call, calls, states.at(-1)!, options));
    const { onEvent } = this.options;
    const timeoutMs = this.toolNamed(group[0]!.tool).subject.timeoutMs;
    onEvent?.({ type: 'call-started', calls, timeoutMs });
    const steps =
      starters.length === 1 ? [await starters[0]!()] : await Promise.all(starters.map((start) => start()));
    onEvent?.({ type: 'call-finished' });
    if (steps.some(({ outcome }) => outcome.kind === 'timed-out')) this.renewal = 'rebuild';
    return steps;
  }

  private async prepareCall(
    call: Call,
    calls: Case,
    state: Snapshot,
    { hurried, settleMs, watchesKeys }: RunOptions,
  ): Promise<() => Promise<Step>> {
    const { subject } = this.toolNamed(call.tool);
    const { context, tools } = await this.world.request(call.tenant);
    const instance = tools.find(({ name }) => name === call.tool);
    const { deaths, network } = this.options;
    const death = deaths.length > 0 ? deaths.find(({ key }) => key === deathKey(calls)) : undefined;
    if (instance && !instance.run) throw new SetupError(`Tool "${call.tool}" was built without a handler.`);
    const onLateEscape = (afterMs: number): void => {
      if (settleMs === undefined && this.lateEscapes.length < MAX_LATE_ESCAPES)
        this.lateEscapes.push({ calls, afterMs });
    };
    const attempt = async (retriesLeft: number): Promise<Invoked> => {
      if (death || !instance)
        return { outcome: outcomeWithoutCall(death), verdict: await subject.validate(call.args) };
      const around = this.world.around(context);
      const invoked = await invoke({
        subject,
        instance,
        args: call.args,
        context,
        around,
        network,
        interruptible: !hurried,
        watchesKeys,
        onLateEscape,
      });
      if (!invoked.outcome.shouldRetry || retriesLeft === 0) return invoked;
      this.options.checkpoint();
      await subject.remote?.ready?.(context);
      return attempt(retriesLeft - 1);
    };
    await subject.remote?.ready?.(context);
    return async () => {
      const step = Object.assign(await attempt(MAX_RETRIES), call);
      if (step.outcome.isErrorByWording)
        excuseStoredText(step.outcome, call.args, [state, calls.slice(0, -1).map(({ args }) => args)]);
      const isKept =
        step.outcome.kind === 'ok' &&
        (subject.mayWrite || this.world.hasShallowReset) &&
        this.leftovers.size < MAX_LEFTOVERS;
      for (const text of isKept ? stringsIn(call.args) : []) if (text.length <= 40) this.leftovers.add(text);
      this.onStep?.(step);
      return step;
    };
  }
}

/** For a call that is known to kill the process, or a tool that this tenant's request was not given. */
function outcomeWithoutCall(death: Death | undefined): Outcome {
  if (!death)
    return new Outcome('blocked', undefined, {
      message: 'this tenant is not given the tool',
      reached: false,
    });
  const { message, hung } = death;
  if (hung) return new Outcome('timed-out', undefined, { message, wasFatal: true });
  return new Outcome('crashed', undefined, {
    message,
    wasFatal: true,
    crash: { kind: 'dead process', message },
  });
}
