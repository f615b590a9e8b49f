import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { fuzz, lintTools } from 'toolshake';
import { z } from 'zod';
import { json, tool } from '../corpus/support.js';
import { fixture, scratch, toolshake } from '../support/processes.js';
import { expectSnapshot } from '../support/snapshots.js';

const text = (rules = {}) => ({ type: 'string', description: 'Some text.', ...rules });
const define = (properties = {}, more = {}) => ({
  name: 'get_order',
  description: 'Fetch an order.',
  parameters: json(properties),
  ...more,
});
const other = (more) => define({}, { name: 'set_order', description: 'Change an order.', ...more });
const rulesOf = (tools, options?) => lintTools(tools, options).findings.map(({ invariant }) => invariant);
const closed = { ...json({ a: text() }), additionalProperties: false };

/** For each rule, definitions that break it and their sound twins. */
const rules: Record<string, [faulty: object[], sound: object[]]> = {
  'duplicate-name': [
    [define(), other({ name: 'get_order' })],
    [define(), other({})],
  ],
  'invalid-name': [[define({}, { name: 'get order' })], [define({}, { name: 'get-order2' })]],
  'confusable-name': [
    [define(), other({ name: 'getOrder' })],
    [define({}, { name: 'html_to_text' }), other({ name: 'text_to_html' })],
  ],
  'missing-description': [[define({}, { description: ' ' })], [define()]],
  'duplicate-description': [
    [define(), other({ description: 'Fetch an order.' })],
    [define(), other({})],
  ],
  'undescribed-parameter': [[define({ a: { type: 'string' } })], [define({ a: { enum: ['asc', 'desc'] } })]],
  'undeclared-required': [
    [define({}, { parameters: json({ a: text() }, ['b']), description: 'b: anything' })],
    [define({ a: text() })],
  ],
  'invalid-default': [[define({ a: text({ default: 1 }) })], [define({ a: text({ default: '1' }) })]],
  'invalid-example': [
    [define({ a: text({ maxLength: 1, examples: ['ab'] }) })],
    [define({ a: text({ examples: ['ab'] }) })],
  ],
  'enum-in-prose': [
    [define({ a: text({ description: 'One of: open, closed.' }) })],
    [define({ a: text({ description: 'One of: open, closed.', enum: ['open', 'closed'] }) })],
  ],
  'empty-query': [[define({ query: text() })], [define({ query: text({ minLength: 1 }) })]],
  'unbounded-limit': [
    [define({ limit: text({ type: 'integer' }) })],
    [define({ limit: text({ type: 'integer', maximum: 50 }) })],
  ],
  'identity-argument': [[define({ tenantId: text() })], [define({ orderId: text() })]],
  'array-without-items': [
    [define({ a: text({ type: 'array' }) })],
    [define({ a: text({ type: 'array', items: text() }) })],
  ],
  'openai-strict': [
    [define({ a: text() }, { strict: true })],
    [define({}, { strict: true, parameters: closed })],
  ],
  'valid-definition': [
    [define({ a: { $ref: '#/nowhere' } })],
    [define({ a: text(), b: { $ref: '#/properties/a' } })],
  ],
};

describe('lintTools', () => {
  for (const [rule, [faulty, sound]] of Object.entries(rules)) {
    it(`reports ${rule}, and passes its sound twin`, () =>
      expect([rulesOf(faulty), rulesOf(sound)]).to.deep.equal([[rule], []]));
  }

  describe('with a snapshot', () => {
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
      expect(rulesOf([other({})], { snapshot })).to.deep.equal(['breaking-change']);
    });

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
});

describe('drift', () => {
  it('is a warning when a handler reads a key that its schema lacks', async () => {
    const pageOf = (key) =>
      tool('list_orders', z.object({ pageSize: z.int().optional() }), async (args) =>
        JSON.stringify({ size: args[key] ?? 10, asked: structuredClone(args) }),
      );
    const messages = async (key) =>
      (await fuzz([pageOf(key)], { seed: 1, runs: 0 })).findings.map(({ message }) => message);
    expect([await messages('perPage'), await messages('pageSize')]).to.deep.equal([
      ['Reads "perPage", which its schema lacks.'],
      [],
    ]);
  });
});

describe('toolshake lint', () => {
  it('takes a module, a JSON file or a server, and calls nothing', async () => {
    const cwd = scratch();
    writeFileSync(
      join(cwd, 'tools.json'),
      JSON.stringify({ tools: [{ name: 'ping', description: 'Answers.', inputSchema: { type: 'object' } }] }),
    );
    const targets = [
      [fixture('modules/shop.ts')],
      ['tools.json'],
      ['--sandbox', '--env', `LOG=${cwd}/log`, '--', process.execPath, fixture('servers/raw.js'), 'paged'],
    ];
    const runs = await Promise.all(targets.map((target) => toolshake(['lint', ...target], { cwd })));
    expect([
      ...runs.map(({ status }) => status),
      readFileSync(join(cwd, 'log'), 'utf8').includes('call'),
    ]).to.deep.equal([1, 0, 1, false]);
    expectSnapshot('lint.txt', runs[0].stdout + runs[1].stdout);
  });
});
