import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { formatReport, fuzz } from 'toolshake';
import { fromMcpServer } from 'toolshake/mcp';
import { faultsIn } from '../../specs/support/reports.js';

async function shake(mode: string) {
  const args = [fileURLToPath(new URL('server.py', import.meta.url)), mode];
  const { tools, world } = await fromMcpServer({
    command: process.env.PYTHON ?? 'python3',
    args,
    sandbox: true,
  });
  return fuzz(tools, { world, seed: 1 });
}

describe('a Python server', () => {
  it('has its crash, its bad output and its empty query found, and its rejections left alone', async () => {
    const report = await shake('faulty');
    expect(faultsIn(report), formatReport(report)).to.deep.equal([
      'count_boxes matches-output-schema',
      'get_units never-crashes',
      'search_parts never-matches-everything',
    ]);
  });

  it('passes when it is sound', async () => {
    const report = await shake('sound');
    expect([report.status, faultsIn(report)], formatReport(report)).to.deep.equal(['pass', []]);
  });
});
