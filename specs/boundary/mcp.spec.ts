import { expect } from 'chai';
import { probeWorkflowTool } from 'toolshake/ai';
import { probeMcpServer, probeMcpTool } from 'toolshake/mcp';
import { z } from 'zod';
import { verdictOf } from '../support/probes.js';
import { fixture } from '../support/processes.js';

const input = z.object({ q: z.string(), limit: z.number().default(10) });
const args = { q: 'shoes' };
const output = z.object({ total: z.number(), counted: z.boolean().default(true) });

describe('probeMcpTool', () => {
  for (const sdk of ['v1', 'v2'] as const) {
    for (const transport of ['memory', 'stdio', 'http'] as const) {
      it(`sees that SDK ${sdk} drops an output default over ${transport}, and passes the other boundaries`, async () => {
        const report = await probeMcpTool({
          sdk,
          transport,
          input,
          args,
          output,
          result: { total: 3 },
          error: 'Closed',
        });
        expect(verdictOf(report)).to.deep.equal([
          'fail',
          '/clientAccepted',
          '/isError',
          '/structuredContent/counted',
        ]);
        expect(report.boundaries.input!.observed.arguments).to.deep.equal({ q: 'shoes', limit: 10 });
        expect(Object.values(report.versions)[0]).to.match(new RegExp(`^${sdk[1]}\\.`));
      });
    }
  }

  it("sees that only the v1 client loses an error's text to its structured content", async () => {
    const tool = { input, args, output, error: 'Closed', errorContent: { code: 7 } };
    expect(verdictOf(await probeMcpTool({ ...tool, sdk: 'v1' }))).to.deep.equal([
      'fail',
      '/clientAccepted',
      '/text',
    ]);
    expect(verdictOf(await probeMcpTool({ ...tool, sdk: 'v2' }))).to.deep.equal(['pass']);
  });

  it('generates arguments, takes stated expectations, and waives a path with its reason', async () => {
    expect(verdictOf(await probeMcpTool({ input }))).to.deep.equal(['pass']);
    const stated = { input, args, expect: { input: { arguments: args } } };
    expect(verdictOf(await probeMcpTool(stated))).to.deep.equal(['fail', '/arguments/limit']);
    const { outcome, boundaries } = await probeMcpTool({
      ...stated,
      waive: { '/arguments/limit': 'a default' },
    });
    expect([outcome, boundaries.input!.differences[0].waived]).to.deep.equal(['pass', 'a default']);
  });

  it('expects a default that is new each time to differ, and a Date to arrive as text', async () => {
    const fresh = z.object({ key: z.string().default(() => crypto.randomUUID()) });
    const report = await probeMcpTool({
      input: fresh,
      result: { at: new Date(0) },
      transport: 'http',
      runs: 1,
    });
    expect(verdictOf(report)).to.deep.equal(['pass']);
  });

  it('does not pass what it could not probe', async () => {
    const reports = [
      await probeMcpTool({ input: { type: 'object' } }),
      await probeMcpTool({ input, args: {}, result: {} }),
      await probeWorkflowTool({ input }),
    ];
    expect(reports.map(({ outcome }) => outcome)).to.deep.equal([
      'unsupported',
      'harness_error',
      'unsupported',
    ]);
    expect(reports[2].message).to.include('npm install --save-dev @ai-sdk/workflow');
  });
});

describe('probeMcpServer', () => {
  it('compares what the client gets with what is stated', async () => {
    const server = { command: process.execPath, args: [fixture('servers/raw.js'), 'dresses'] };
    const probeWith = (expected) =>
      probeMcpServer({ server, tool: 'odd', args: { bad: true }, expect: expected });
    expect(verdictOf(await probeWith({ text: 'Error: the shop is closed' }))).to.deep.equal(['pass']);
    expect(verdictOf(await probeWith({ isError: true }))).to.deep.equal(['fail', '/isError']);
  });
});
