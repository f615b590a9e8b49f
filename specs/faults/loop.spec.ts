import { expect } from 'chai';
import { fakeTool, fuzzLoop, onFakeClock, scriptedModel } from 'toolshake/faults';
import { checkedResult, jsonSafe } from 'toolshake/guards';
import { z } from 'zod';
import * as faulty from '../../examples/loop/faulty.js';
import { LIMITS } from '../../examples/loop/loop.js';
import * as mended from '../../examples/loop/mended.js';
import { rejectionOf } from '../support/reports.js';

const result = { products: [{ name: 'Tea' }] };
const once = (search) =>
  faulty.runLoop({ model: scriptedModel([{ tool: 'search', args: {} }]), tools: { search } });
const options = {
  ...LIMITS,
  tools: { search: { args: { query: 'tea' }, result, costMs: 2000 } },
  failedSteps: (steps) => steps.filter(({ ok }) => !ok).length,
};

describe('an agent loop', () => {
  it('crashes on a Set, and with jsonSafe completes with a failed step', async () => {
    const search = fakeTool([{ returns: { products: new Set(result.products) } }]);
    expect(await rejectionOf(once(search))).to.be.instanceOf(TypeError);
    expect(await once(jsonSafe(search))).to.deep.equal([
      { tool: 'search', ok: false, text: 'The tool returned a Set at products, which JSON cannot carry.' },
    ]);
  });

  it('crashes on { products: null }, and with checkedResult completes with a failed step', async () => {
    const search = fakeTool([{ returns: { products: null } }]);
    expect(await rejectionOf(once(search))).to.be.instanceOf(TypeError);
    for (const schema of [
      z.object({ products: z.array(z.any()) }),
      { properties: { products: { type: 'array' } } },
    ]) {
      expect((await once(checkedResult(search, schema)))[0])
        .to.include({ ok: false })
        .and.have.property('text')
        .that.includes('malformed at products');
    }
  });

  for (const [costMs, calls] of [
    [4000, 2],
    [2000, 3],
  ]) {
    it(`calls a tool that costs ${costMs / 1000} s ${calls} times under a 5 s limit`, async () => {
      const search = fakeTool([{ returns: result }], { costMs });
      const model = scriptedModel((page) => ({ tool: 'search', args: { page } }));
      const { status, elapsedMs } = await onFakeClock(() => mended.runLoop({ model, tools: { search } }));
      expect([status, search.calls.length, elapsedMs]).to.deep.equal(['returned', calls, calls * costMs]);
    });
  }
});

describe('fuzzLoop', () => {
  it('finds each fault of the faulty loop, with a script of one step', async () => {
    const { findings } = await fuzzLoop({ ...options, loop: faulty.runLoop });
    expect([...new Set(findings.map(({ rule }) => rule))]).to.have.members([
      'no-crash',
      'step-cap',
      'duplicate-block',
      'wall-clock',
    ]);
    expect(findings[0].script).to.deep.equal([
      { turn: 'call', tool: 'search', behaviour: { returns: { products: null } } },
    ]);
    expect(findings.map(({ script }) => script.length)).to.deep.equal(findings.map(() => 1));
  });

  it('passes the mended loop', async () =>
    expect((await fuzzLoop({ ...options, loop: mended.runLoop })).findings).to.deep.equal([]));

  it('finds a loop that hides its failures', async () => {
    const loop = async (parts) => (await mended.runLoop(parts)).filter(({ ok }) => ok);
    for (const failedSteps of [options.failedSteps, (steps) => steps.filter(({ ok }) => !ok)]) {
      const { findings } = await fuzzLoop({ ...options, loop, failedSteps });
      expect(findings.map(({ rule }) => rule)).to.deep.equal(['failed-step']);
    }
    const unreadable = fuzzLoop({ ...options, loop, failedSteps: () => undefined as any });
    expect((await rejectionOf(unreadable)).message).to.include('failedSteps must return');
  });

  it('refuses a loop that calls no tool', async () => {
    expect((await rejectionOf(fuzzLoop({ ...options, loop: async () => [] }))).message).to.include(
      'called no tool',
    );
  });
});
