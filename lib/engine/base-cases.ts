import { literalsIn } from '../../arbitraries/build/repairs.js';
import { WORDS } from '../../arbitraries/data/hostile-values.js';
import { quotedIn } from '../../arbitraries/edges.js';
import { isInert } from '../../arbitraries/inert.js';
import { Rng } from '../../arbitraries/rng.js';
import { ordinaryOf } from '../../arbitraries/sites.js';
import { distinct, fieldName, leavesOf, valueAt, withValueAt, wordsOf } from '../../arbitraries/values.js';
import { caseKey, concatCases, type Case } from '../case.js';
import { CREATE_VERBS, REMOVE_VERBS } from '../data/names.js';
import type { InputField, RealValue } from '../invariant.js';
import { isEmptyAnswer } from '../outcome/answers.js';
import { vary } from '../variations.js';
import { realValuesFor, stemsOf } from './real-values.js';
import type { Session, Trace } from './session.js';
import type { Prepared } from './subject.js';

const MAX_HELPERS = 4;
const MAX_DEPTH = 2;
const TRIES_PER_LEAD = 40;

export interface Attempt {
  calls: Case;
  /** 0: it failed. 1: it succeeded. 2: it also found or changed something. */
  score: number;
  /** It hung or killed the process, so that further guesses would be costly. */
  isCostly?: boolean;
}

const hasVerb = ({ subject }: Prepared, verbs: RegExp): boolean =>
  wordsOf(subject.name).some((word) => verbs.test(word));

function scoreOf({ steps, before, after }: Trace, { subject }: Prepared, showsState: boolean): number {
  const { outcome } = steps.at(-1)!;
  if (outcome.kind !== 'ok') return Number(outcome.badOutput !== undefined);
  if (before !== after) return 2;
  return isEmptyAnswer(outcome) || (subject.effect === 'write' && showsState) ? 1 : 2;
}

/** Finds calls that get past a tool's lookups: random ids only ever reach "not found". */
export class BaseCaseFinder {
  onTrace: ((trace: Trace) => void) | undefined;
  private readonly found = new Map<string, Attempt[]>();

  constructor(
    private readonly session: Session,
    /** The tools that may be called to prepare state for another. */
    private readonly helpers: () => Prepared[],
  ) {}

  /** The best attempts, best first. There is always one. */
  async attemptsFor(tool: Prepared, depth = 0, round = 0): Promise<Attempt[]> {
    const key = `${tool.subject.name} ${depth} ${round}`;
    if (!this.found.has(key)) this.found.set(key, await this.search(tool, depth, round));
    return this.found.get(key)!;
  }

  /** The other tools, those that seem to deal with the same things first. */
  relatives({ subject }: Prepared): Prepared[] {
    const topicsOf = ({ name, fields }: Prepared['subject']): string[] =>
      stemsOf([name, ...fields.map((field) => field.name)].join(' '));
    const topics = new Set(topicsOf(subject));
    const closeness = (other: Prepared): number =>
      stemsOf(other.subject.name).filter((word) => topics.has(word) && !CREATE_VERBS.test(word)).length * 3 +
      Math.min(2, topicsOf(other.subject).filter((word) => topics.has(word) && word !== 'id').length);
    const others = this.helpers().filter((other) => other.subject.name !== subject.name);
    const ranks = new Map(
      others.map((other) => [other, closeness(other) + (hasVerb(other, CREATE_VERBS) ? 2 : 0)]),
    );
    // Among many tools, one that shares no word with this one and creates nothing is hardly related.
    return others
      .filter((other) => others.length <= MAX_HELPERS || ranks.get(other)! > 0)
      .toSorted((a, b) => ranks.get(b)! - ranks.get(a)!);
  }

  setupOf({ subject }: Prepared, tenant: string | undefined): Case {
    return (subject.setup ?? []).map((call) => ({ tenant, ...call }));
  }

  private async search(tool: Prepared, depth: number, round: number): Promise<Attempt[]> {
    const { traits } = this.session.world;
    const setup = this.setupOf(tool, traits.tenants[0]);
    const plain = await this.bestAfter(setup, tool, round);
    if (depth >= MAX_DEPTH || plain.isCostly || (depth > 0 && plain.score === 2)) return [plain];
    const attempts = [plain];
    const helpers = this.relatives(tool).filter((other) => !hasVerb(other, REMOVE_VERBS));
    const writers = helpers.filter(({ subject }) => subject.mayWrite).slice(0, MAX_HELPERS);
    const readers =
      plain.score < 2 && !traits.hasRecords ? helpers.filter(({ subject }) => !subject.mayWrite) : [];
    for (const helper of [...writers, ...readers.slice(0, MAX_HELPERS)]) {
      const lead = await this.leadThrough(helper, depth + 1, round);
      if (lead) attempts.push(await this.bestAfter(concatCases(setup, lead), tool, round + 2));
      if (attempts.filter(({ score }) => score === 2).length > (depth > 0 ? 0 : 2)) break;
    }
    // With no records to start from, a call after a write has more to act on than a call on empty state.
    const isBare = (attempt: Attempt): number =>
      Number(attempt === plain && !traits.hasRecords && !tool.subject.mayWrite && !tool.subject.examples);
    const ranked = attempts.toSorted((a, b) => b.score - a.score || isBare(a) - isBare(b));
    return ranked.filter(({ score }, index) => index === 0 || score > 0).slice(0, 3);
  }

  /** A successful use of the helper. One that creates things is used twice, since one record hides many faults. */
  private async leadThrough(helper: Prepared, depth: number, round: number): Promise<Case | undefined> {
    const [first] = await this.attemptsFor(helper, depth, round);
    if (!first || first.score < (helper.subject.mayWrite ? 1 : 2)) return undefined;
    if (!hasVerb(helper, CREATE_VERBS)) return first.calls;
    const second = await this.bestAfter(first.calls, helper, round + 1);
    return second.score >= first.score ? second.calls : first.calls;
  }

  private async bestAfter(lead: Case, tool: Prepared, round: number): Promise<Attempt> {
    const { showsState } = this.session.world.traits;
    let best: Attempt | undefined;
    const guesses = distinct(await this.guesses(lead, tool, round), caseKey);
    for (const calls of guesses.slice(0, TRIES_PER_LEAD + tool.model.examples.length * 2)) {
      const trace = await this.session.run(calls);
      this.onTrace?.(trace);
      const { kind, wasFatal } = trace.steps.at(-1)!.outcome;
      const score = scoreOf(trace, tool, showsState);
      if (!best || score > best.score) best = { calls, score };
      if (kind === 'timed-out' || wasFatal) return { ...best, isCostly: true };
      if (score === 2 || kind === 'blocked') break;
    }
    return best!;
  }

  private async guesses(lead: Case, tool: Prepared, round: number): Promise<Case[]> {
    const { subject, model } = tool;
    const { tenants } = this.session.world.traits;
    const [tenant] = tenants;
    const caseOf = (args: unknown, caller = tenant): Case => [
      ...lead,
      { tool: subject.name, tenant: caller, args },
    ];
    const stage = await this.session.stageFor(lead);
    const rng = new Rng(round + 1);
    const plain = caseOf(await personalised(tool, round));
    const values = new Map(
      subject.fields.map((field) => [field, realValuesFor(stage, field, subject, tenant)]),
    );
    const present = subject.fields.filter(
      (field) => field.path.length > 0 && valueAt(plain.at(-1)!.args, field.path) !== undefined,
    );
    // A tool that creates things wants new names, and real values only where it refers to other things.
    const creates = hasVerb(tool, CREATE_VERBS);
    const refers = (field: InputField): boolean =>
      field.role === 'id'
        ? !creates || stemsOf(field.name).length > 1
        : !creates && (field.role === 'query' || field.role === 'path');
    const isLookup = (field: InputField): boolean =>
      refers(field) ||
      (!creates &&
        field.type === 'string' &&
        /name|title|email|old/i.test(field.name) &&
        !/new/i.test(field.name) &&
        !present.some(refers));
    const filled = (
      fields: InputField[],
      choose: (values: RealValue[], position: number) => RealValue | undefined,
      start = plain,
    ): Case =>
      fields.reduce((calls, field, position) => {
        const value = choose(values.get(field)!, position);
        return value ? vary(calls, field, value) : calls;
      }, start);
    const hinted = (field: InputField): RealValue[] =>
      [...quotedIn(`${field.description} ${subject.description}`), ...literalsIn(subject.source)]
        .filter(
          (value) =>
            typeof value === (field.type === 'string' ? 'string' : 'number') && isInert(String(value)),
        )
        .map((value) => ({ value, fit: 1 }));

    const lookups = present.filter(isLookup);
    const examples = model.examples.flatMap((args) =>
      [tenant, ...tenants.slice(1)].map((caller) => caseOf(args, caller)),
    );
    const inOrder = [0, 1, 2, 3, 4].flatMap((index) => [
      filled(lookups, (real, position) => real[(index + position) % real.length]),
      filled(lookups, (real) => real[index]),
    ]);
    const byName = [0, 1].map((index) =>
      filled(present, (real, position) => real.filter(({ fit }) => fit >= 1.5)[index * position]),
    );
    const oneMore = present
      .filter((field) => !lookups.includes(field))
      .flatMap((field) =>
        [
          ...values.get(field)!.slice(0, 2),
          ...(field.choices ?? []).slice(1, 4).map((value) => ({ value })),
        ].map((value) => vary(inOrder[0]!, field, value)),
      );
    const withOptional = subject.fields
      .filter((field) => !present.includes(field) && field.path.length === 1)
      .slice(0, 4)
      .map((field) => {
        const site = model.sites().find(({ path }) => fieldName(path) === field.name);
        return vary(
          inOrder[0]!,
          field,
          values.get(field)!.find(({ fit }) => fit >= 2) ?? { value: site && ordinaryOf(site.field) },
        );
      });
    const fromHints = present
      .filter((field) => !field.choices && !subject.overrides?.[field.name])
      .flatMap((field) =>
        [...hinted(field).slice(0, 5), ...(field.role === 'query' ? [{ value: 'e' }] : [])].map((value) =>
          vary(inOrder[0]!, field, value),
        ),
      );
    const atRandom = Array.from({ length: TRIES_PER_LEAD }, (_, index) =>
      index % 3 === 0
        ? caseOf(model.random(rng))
        : filled(present, (real) => (rng.chance(0.7) ? rng.pick(real.slice(0, 12)) : undefined)),
    );
    const guesses = [
      ...inOrder.slice(0, 4),
      plain,
      ...byName,
      ...oneMore.slice(0, 10),
      ...inOrder,
      ...withOptional,
      ...fromHints,
      ...atRandom,
    ];
    const verdicts = await Promise.all(guesses.map((calls) => subject.validate(calls.at(-1)!.args)));
    return [
      ...(round === 0 ? examples : []),
      ...guesses.filter((_, index) => verdicts[index]!.valid),
      ...examples,
      plain,
    ];
  }
}

/** The ordinary call with a different word in each text field, so that its data can be told from other data. */
async function personalised({ subject, model }: Prepared, round: number): Promise<unknown> {
  let args = model.ordinary();
  const texts = leavesOf(args).filter(({ value }) => value === WORDS[0]);
  for (const [position, { path }] of texts.entries()) {
    const word = WORDS[1 + ((round * texts.length + position) % (WORDS.length - 1))]!;
    const changed = withValueAt(
      args,
      path,
      position === 0 && round > 0 && texts.length > 2 ? `${word}${'xyzw'[round % 4]}` : word,
    );
    if ((await subject.validate(changed)).valid) args = changed;
  }
  return args;
}
