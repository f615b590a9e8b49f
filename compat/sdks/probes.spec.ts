import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { probeAiTool, probeWorkflowTool } from '../../dist/lib/ai.js';
import { probeMcpTool } from '../../dist/lib/mcp/index.js';
import { verdictOf } from '../../specs/support/probes.js';

const from = fileURLToPath(new URL('.', import.meta.url));
const input = z.object({
  q: z.string().refine((q) => q.trim() !== ''),
  limit: z.number().default(10),
  tag: z.string().transform((tag) => tag.toUpperCase()),
});
const args = { q: 'shoes', tag: 'sale' };
const replies = { result: { hits: 2 }, error: 'The shop is closed' };

describe('probes of the ai package', () => {
  for (const [alias, version] of [
    ['ai', /^7\./],
    ['ai-6', /^6\./],
  ] as const) {
    it(`${alias} passes at all three boundaries`, async () => {
      const report = await probeAiTool({ input, ...replies, from, packages: { ai: alias } });
      expect(verdictOf(report)).to.deep.equal(['pass']);
      expect([Object.keys(report.boundaries), version.test(report.versions.ai)]).to.deep.equal([
        ['input', 'result', 'error'],
        true,
      ]);
    });
  }

  it('a Set in a result does not reach the model', async () => {
    const report = await probeAiTool({ input, args, result: { tags: new Set(['a']) }, from });
    expect([report.outcome, report.boundaries.result!.differences.length > 0]).to.deep.equal(['fail', true]);
  });
});

describe('WorkflowAgent', () => {
  const affected = { from, packages: { '@ai-sdk/workflow': 'workflow-2.0.43' } };

  it('2.0.43 hands the handler raw input', async () => {
    const report = await probeWorkflowTool({ input, args, ...affected });
    expect(verdictOf(report)).to.deep.equal(['fail', '/arguments/limit', '/arguments/tag']);
    expect([report.boundaries.input!.observed.arguments, report.versions['@ai-sdk/workflow']]).to.deep.equal([
      args,
      '2.0.43',
    ]);
  });

  it('2.0.43 shows it on generated arguments too, shrunk', async () => {
    const report = await probeWorkflowTool({ input, ...affected });
    expect([verdictOf(report), report.args]).to.deep.equal([
      ['fail', '/arguments/limit'],
      { q: 'a', tag: '' },
    ]);
  });

  it('2.0.43 skips a refinement, which shows once the rest is waived', async () => {
    const report = await probeWorkflowTool({ input, waive: { '/arguments': 'known' }, ...affected });
    expect(verdictOf(report)).to.deep.equal(['fail', '/handlerCalled']);
  });

  it('2.0.95 passes', async () => {
    expect(verdictOf(await probeWorkflowTool({ input, args, ...replies, from }))).to.deep.equal(['pass']);
    expect(verdictOf(await probeWorkflowTool({ input, from }))).to.deep.equal(['pass']);
  });
});

describe('older MCP SDKs', () => {
  const version = (number) =>
    ({ from, sdk: 'v1', packages: { '@modelcontextprotocol/sdk': `mcp-${number}` }, args: {} }) as const;

  it('1.29.0 does not apply an output default, and its client rejects the result', async () => {
    const report = await probeMcpTool({
      ...version('1.29.0'),
      input: z.object({}),
      output: z.object({ counted: z.boolean().default(true) }),
      result: {},
    });
    expect(verdictOf(report)).to.include.members(['fail', '/clientAccepted', '/structuredContent/counted']);
  });

  it('1.13.1 replaces an explicit error, and 1.13.2 does not', async () => {
    const tool = { input: z3.object({}), output: z3.object({ n: z3.number() }), error: 'Division by zero' };
    expect(verdictOf(await probeMcpTool({ ...version('1.13.1'), ...tool }))).to.include.members([
      'fail',
      '/text',
    ]);
    expect(verdictOf(await probeMcpTool({ ...version('1.13.2'), ...tool }))).to.deep.equal(['pass']);
  });
});
