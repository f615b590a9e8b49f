import { isPlainObject, wordsOf } from '../../../arbitraries/values.js';
import { FIELD_WORDS } from '../../data/names.js';
import type { Observation } from '../../invariant.js';
import { changesBetween, type Change } from '../../state/changes.js';
import { isRecentTime, tokensOf } from '../../state/records.js';

export type View = (observation: Observation) => unknown;

const NOISE_ROUNDS = 2;

export const reply: View = ({ outcome }) => ({
  succeeded: outcome.kind === 'ok',
  reply: outcome.kind === 'ok' ? outcome.data : null,
});
export const finalState: View = ({ after }) => after;
export const replyAndState: View = (observation) => ({
  ...(reply(observation) as object),
  state: observation.after,
});

/** Two texts that differ only in places are compared token by token, so that an id in them hides nothing else. */
function byToken(change: Change): Change[] {
  const { before, after } = change;
  if (typeof before !== 'string' || typeof after !== 'string') return [change];
  const [old, current] = [tokensOf(before), tokensOf(after)];
  if (
    old.length !== current.length ||
    old.length < 2 ||
    old.every((token, index) => token === current[index])
  )
    return [change];
  return old.flatMap((token, index) =>
    token === current[index]
      ? []
      : { ...change, slot: `${change.slot}#${index}`, before: token, after: current[index] },
  );
}

export function differences(a: unknown, b: unknown): Change[] {
  return changesBetween(a, b)
    .flatMap(byToken)
    .filter(
      ({ before, after }) =>
        !(isRecentTime(after) && (isRecentTime(before) || before == null)) &&
        !(isRecentTime(before) && after == null),
    );
}

/** How two cases differ, leaving out whatever also differs when one of them is simply run again. */
export async function lastingDifferences(a: Observation, b: Observation, view: View): Promise<Change[]> {
  let found = differences(view(a), view(b));
  for (const side of Array.from({ length: NOISE_ROUNDS }, () => [a, b]).flat()) {
    if (found.length === 0) break;
    const noise = differences(view(side), view(await side.rerun()));
    const isNoise = ({ slot, type }: Change): boolean =>
      noise.some(
        (other) =>
          (other.slot === slot && other.type === type) ||
          (other.type === 'changed' && slot.startsWith(`${other.slot}#`)),
      );
    found = found.filter((change) => !isNoise(change));
  }
  return found;
}

export const leafWords = ({ slot }: Change): string =>
  wordsOf(slot.replace(/#\d+$/, '').split('.').at(-1) ?? '').join(' ');

/** A log of the attempt, a cache or a counter that hands out ids. */
export function isBookkeeping({ slot }: Change): boolean {
  return slot.split('.').some((step) => FIELD_WORDS.bookkeeping.test(wordsOf(step).join(' ')));
}

const effectCache = new WeakMap<object, WeakMap<object, Change[]>>();

/** What the last group did to the state, leaving out timestamps and the order of records. */
export function effectsOf({ before, after }: Pick<Observation, 'before' | 'after'>): Change[] {
  if (before === after) return [];
  const byAfter = effectCache.get(before) ?? new WeakMap<object, Change[]>();
  if (!byAfter.has(after)) {
    const isClock = (change: Change): boolean =>
      isRecentTime(change.after) &&
      (isRecentTime(change.before) || /^(?:updated|modified|last)\b/.test(leafWords(change)));
    const changes = changesBetween(before, after).filter(
      (change) => change.type !== 'reordered' && !isClock(change),
    );
    effectCache.set(before, byAfter.set(after, changes));
  }
  return byAfter.get(after)!;
}

export const mainEffectsOf = (observation: Pick<Observation, 'before' | 'after'>): Change[] =>
  effectsOf(observation).filter((change) => !isBookkeeping(change));

/** Such as "added records.acme[3]". */
export function describeChange({ type, path, before, after }: Change): string {
  const brief = (value: unknown): string =>
    isPlainObject(value) || Array.isArray(value) ? '…' : JSON.stringify(value ?? null).slice(0, 60);
  return type === 'changed' ? `changed ${path} from ${brief(before)} to ${brief(after)}` : `${type} ${path}`;
}
