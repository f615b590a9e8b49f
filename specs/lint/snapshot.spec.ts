import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { lintTools } from 'toolshake';
import { z } from 'zod';
import { json, tool } from '../corpus/support.js';
import { fixture, scratch } from '../support/processes.js';

const branch = (kind: string, more = {}) => z.object({ kind: z.literal(kind), ...more });
const either = (...keys) => ({
  ...json({ x: {}, y: {}, z: {} }, []),
  anyOf: keys.map((key) => ({ required: [key] })),
});

const narrowings: Record<string, [wide: any, narrow: any]> = {
  'a lost branch': [z.union([branch('a'), branch('b')]), z.union([branch('a')])],
  'a bound in a later branch': [
    z.union([branch('a'), branch('b', { n: z.int() })]),
    z.union([branch('a'), branch('b', { n: z.int().max(5) })]),
  ],
  'a key that one branch now requires': [
    z.union([branch('a'), branch('b', { n: z.int().optional() })]),
    z.union([branch('a'), branch('b', { n: z.int() })]),
  ],
  'a key that no longer suffices': [either('x', 'y', 'z'), either('x', 'y')],
  'a lost unbounded branch': [z.union([z.uuid(), z.string()]), z.uuid()],
  'a lost list form': [z.union([z.string(), z.array(z.string())]), z.string()],
  'a lost object form': [z.union([z.string(), branch('a')]), z.string()],
  'a bound that turns exclusive': [z.number().min(0), z.number().gt(0)],
  'a whole bound, however it is spelt': [z.int().gt(0), z.int().min(2)],
  'an enum in place of bounded text': [z.string().min(1).max(9), z.enum(['open', 'paid'])],
  'a coarser step': [z.number().multipleOf(0.01), z.number().multipleOf(0.07)],
  'a lost null': [z.string().nullable(), z.string()],
  "a record's values": [z.record(z.string(), z.number()), z.record(z.string(), z.int())],
  'one position of a tuple': [z.tuple([z.number(), z.number()]), z.tuple([z.number(), z.int()])],
  'unique items': [{ type: 'array' }, { type: 'array', uniqueItems: true }],
};

describe('lintTools with a snapshot', () => {
  const snapshot = join(scratch(), 'definitions.json');
  const shape = { id: z.int().max(99), state: z.enum(['open', 'paid']), note: z.string().optional() };
  const lint = (fields, options = {}) =>
    lintTools([tool('get_order', z.object(fields), () => 1)], { snapshot, ...options })
      .findings.filter(({ invariant }) => invariant === 'breaking-change')
      .map(({ message }) => message);
  before(() => lint(shape, { updateSnapshot: true }));

  it('lets widening changes pass', () => {
    expect(
      lint({
        id: z.number(),
        state: z.string().optional(),
        note: shape.note,
        page: z.object({ size: z.int() }).optional(),
      }),
    ).to.deep.equal([]);
  });

  it('names each change that breaks callers', () => {
    expect(lint({ id: z.int().max(9), state: z.enum(['open']), page: z.int() })).to.deep.equal([
      '"id" has a lower maximum (value 9).',
      '"state" no longer takes "paid".',
      '"note" is gone.',
      '"page" is now required.',
    ]);
    expect(lintTools([tool('other', z.object({}), () => 1)], { snapshot }).findings.at(-1)!.message).to.equal(
      'The tool is gone.',
    );
  });

  for (const [change, [wide, narrow]] of Object.entries(narrowings)) {
    it(`${change} breaks callers, and the reverse does not`, () => {
      const breaks = (old, now) => {
        const options = { snapshot: join(scratch(), 'one.json') };
        const lintWith = (a, more = {}) =>
          lintTools(
            [
              {
                name: 'f',
                description: 'Acts.',
                parameters: json({ a: a.def ? z.toJSONSchema(a, { io: 'input' }) : a }),
              },
            ],
            { ...options, ...more },
          );
        lintWith(old, { updateSnapshot: true });
        return lintWith(now).findings.some(({ invariant }) => invariant === 'breaking-change');
      };
      expect([
        breaks(wide, narrow),
        breaks(narrow, wide),
        breaks(wide, wide),
        breaks(narrow, narrow),
      ]).to.deep.equal([true, false, false, false]);
    });
  }

  it('says how to make a missing one', () =>
    expect(() => lint(shape, { snapshot: `${snapshot}.missing` })).to.throw('--update-snapshot'));

  it('still opens one of format version 1', () =>
    expect(lint(shape, { snapshot: fixture('saved/definitions-v1.json') })).to.deep.equal([]));

  it('leaves a newer file untouched', () => {
    writeFileSync(`${snapshot}.new`, '{"version":2}');
    expect(() => lint(shape, { snapshot: `${snapshot}.new`, updateSnapshot: true })).to.throw(
      'newer toolshake',
    );
    expect(readFileSync(`${snapshot}.new`, 'utf8')).to.equal('{"version":2}');
  });
});
