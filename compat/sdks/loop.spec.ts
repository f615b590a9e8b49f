import { generateText, stepCountIs, tool } from 'ai';
import { expect } from 'chai';
import { z } from 'zod';
import { fuzzLoop } from '../../dist/lib/faults/index.js';
import { jsonSafe, withTimeout } from '../../dist/lib/guards/index.js';

function shake(guard) {
  return fuzzLoop({
    tools: { search: { args: { query: 'tea' }, result: { products: [] }, costMs: 500 } },
    maxSteps: 4,
    limitMs: 5000,
    failedSteps: ({ steps }) =>
      steps.flatMap(({ content }) => content).filter(({ type }) => type === 'tool-error').length,
    loop: ({ model, tools }) =>
      generateText({
        model: model.forAi as any,
        prompt: 'Find tea.',
        stopWhen: stepCountIs(4),
        tools: {
          search: tool({ inputSchema: z.object({ query: z.string() }), execute: guard(tools.search) }),
        },
      }),
  });
}

describe("the ai package's own loop", () => {
  it('waits for ever on a hung tool', async () => {
    const { findings } = await shake((run) => run);
    expect(findings.find(({ rule }) => rule === 'wall-clock')!.script).to.deep.equal([
      { turn: 'call', tool: 'search', behaviour: { hangs: true } },
    ]);
  });

  it('passes with guarded tools', async () =>
    expect((await shake((run) => jsonSafe(withTimeout(run, 1000)))).findings).to.deep.equal([]));
});
