import { boundsOf } from '../../arbitraries/build/numbers.js';
import { distinct, isPlainObject } from '../../arbitraries/values.js';
import { messageOf, SetupError } from '../errors.js';
import { readText, writeAtomically } from '../report/files.js';
import { printValue } from '../report/print-value.js';
import type { Definition, Parameter, Problem } from './definition.js';

const SNAPSHOT_VERSION = 1;

/** What callers rely on. Values and bounds are those of all the field's types together. */
interface Contract {
  types: string[];
  required: boolean;
  values?: string[];
  rules: string[];
  atLeast: Record<string, number>;
  atMost: Record<string, number>;
}

/** By tool name, and then by field name. */
export type Contracts = Record<string, Record<string, Contract>>;

function contractOf({ field: { variants }, isRequired }: Parameter): Contract {
  const contract: Contract = {
    types: distinct(variants.map(({ type }) => type)),
    required: isRequired,
    rules: [],
    atLeast: {},
    atMost: {},
  };
  if (variants.every(({ literals, type }) => literals ?? type === 'null'))
    contract.values = variants.flatMap(({ literals }) => (literals ?? []).map((value) => printValue(value)));
  for (const variant of variants) {
    const [measure, { min, max }] =
      variant.type === 'string'
        ? ['length', variant.size('Length')]
        : variant.type === 'array'
          ? ['items', variant.size('Items')]
          : ['value', boundsOf(variant)];
    if (Number.isFinite(min) && (min !== 0 || measure === 'value'))
      contract.atLeast[measure] = Math.min(min, contract.atLeast[measure] ?? min);
    if (Number.isFinite(max)) contract.atMost[measure] = Math.max(max, contract.atMost[measure] ?? max);
    for (const keyword of ['pattern', 'format', 'multipleOf'])
      contract.rules.push(...variant.all(keyword).map((rule) => `${keyword} ${String(rule)}`));
    if (variant.all('additionalProperties').includes(false)) contract.rules.push('no other keys');
  }
  return contract;
}

export function contractsOf(definitions: Definition[]): Contracts {
  return Object.fromEntries(
    definitions.map(({ tool, parameters }) => [
      tool.name,
      Object.fromEntries(parameters.map((each) => [each.name, contractOf(each)])),
    ]),
  );
}

function breakIn(old: Contract | undefined, now: Contract | undefined): string | undefined | false {
  if (!now) return 'is gone';
  if (now.required && !old?.required) return 'is now required';
  if (!old) return undefined;
  const lostType = old.types.find(
    (type) => !now.types.includes(type) && !(type === 'integer' && now.types.includes('number')),
  );
  const lostValue =
    now.values && (old.values ? old.values.find((value) => !now.values!.includes(value)) : 'any value');
  const raised = Object.entries(now.atLeast).find(
    ([measure, min]) => min > (old.atLeast[measure] ?? -Infinity),
  );
  const lowered = Object.entries(now.atMost).find(
    ([measure, max]) => max < (old.atMost[measure] ?? Infinity),
  );
  const rule = now.rules.find((each) => !old.rules.includes(each));
  if (lostType ?? lostValue) return `no longer takes ${lostType ?? lostValue}`;
  return (
    (raised && `has a higher minimum (${raised.join(' ')})`) ||
    (lowered && `has a lower maximum (${lowered.join(' ')})`) ||
    (rule && `has a new rule: ${rule}`)
  );
}

/** The changes after which a call that was valid may no longer be. */
export function* breakingChanges(
  saved: Contracts,
  current: Contracts,
): Generator<Problem & { tool: string }> {
  for (const [tool, old] of Object.entries(saved)) {
    const now = Object.hasOwn(current, tool) ? current[tool] : undefined;
    if (!now) yield { tool, rule: 'breaking-change', severity: 'error', message: 'The tool is gone.' };
    for (const path of now ? distinct([...Object.keys(old), ...Object.keys(now)]) : []) {
      // A field inside one that is new or gone is that field's business.
      const parent = path.replace(/(?:^|\.)[^.[]+$|\[\]$/, '');
      const own = (fields: Record<string, Contract>, name: string): Contract | undefined =>
        Object.hasOwn(fields, name) ? fields[name] : undefined;
      const change = own(old, parent) && own(now!, parent) && breakIn(own(old, path), own(now!, path));
      if (change)
        yield {
          tool,
          rule: 'breaking-change',
          severity: 'error',
          message: `${path ? `"${path}"` : 'The schema'} ${change}.`,
          path,
        };
    }
  }
}

const isContract = (value: unknown): boolean =>
  isPlainObject(value) &&
  Array.isArray(value.types) &&
  Array.isArray(value.rules) &&
  isPlainObject(value.atLeast) &&
  isPlainObject(value.atMost);

export function readSnapshot(path: string): Contracts {
  const text = readText(path);
  try {
    const { version, contracts } = Object(JSON.parse(text)) as { version?: unknown; contracts?: unknown };
    if (typeof version === 'number' && version > SNAPSHOT_VERSION)
      throw new Error(`it has format version ${version}, from a newer toolshake`);
    const isWhole =
      isPlainObject(contracts) &&
      Object.values(contracts).every(
        (fields) => isPlainObject(fields) && Object.values(fields).every(isContract),
      );
    if (version !== SNAPSHOT_VERSION || !isWhole)
      throw new Error('it is damaged, or no snapshot of definitions');
    return contracts as Contracts;
  } catch (error) {
    throw new SetupError(`Cannot use ${path}: ${messageOf(error)}.`);
  }
}

export function writeSnapshot(path: string, contracts: Contracts): void {
  writeAtomically(path, `${JSON.stringify({ version: SNAPSHOT_VERSION, contracts }, undefined, 2)}\n`);
}
