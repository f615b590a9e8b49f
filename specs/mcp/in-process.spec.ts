import { McpServer as V1 } from '@modelcontextprotocol/sdk/server/mcp.js';
import { McpServer as V2 } from '@modelcontextprotocol/server';
import { expect } from 'chai';
import { formatReport, fuzz } from 'toolshake';
import { fromMcpServer } from 'toolshake/mcp';
import { z } from 'zod';
import { outcomeOfResult } from '../../lib/mcp/outcomes.js';
import { boardsServer } from '../fixtures/servers/boards.js';
import { inMemory, notesServer } from '../fixtures/servers/notes.js';
import { faultsIn } from '../support/reports.js';

async function shake(settings) {
  const { tools, world } = await fromMcpServer(settings);
  return fuzz(tools, { world, seed: 1, runs: 0 });
}

describe('an in-process McpServer', () => {
  for (const [major, McpServer] of Object.entries<any>({ v1: V1, v2: V2 })) {
    it(`shows what JSON would lose, and bad output (SDK ${major})`, async () => {
      const server = new McpServer({ name: 'stats', version: '1' });
      const settings = { inputSchema: z.object({ n: z.int() }), annotations: { readOnlyHint: true } };
      server.registerTool('big', settings, () => ({ content: [], structuredContent: { total: 1n } }));
      server.registerTool('half', { ...settings, outputSchema: z.object({ half: z.int() }) }, ({ n }) => ({
        content: [],
        structuredContent: { half: n / 2 },
      }));
      server.registerTool('set', settings, () => ({
        content: [],
        structuredContent: { tags: new Set(['a']) },
      }));
      server.registerTool('sound', settings, ({ n }) => ({ content: [], structuredContent: { n } }));
      const report = await shake({ server });
      expect(faultsIn(report), formatReport(report)).to.deep.equal([
        'big json-serialisable',
        'half matches-output-schema',
        'set json-serialisable',
      ]);
      expect(report.tools[3].reached).to.be.below(report.tools[3].calls);
    });
  }

  it('gets fresh state from the function that builds it', async () => {
    const report = await shake({ server: () => notesServer('v2', true, inMemory()), writes: true });
    expect(faultsIn(report)).to.deep.equal([
      'add_note no-lost-updates',
      'get_note never-crashes',
      'search_notes never-matches-everything',
    ]);
  });
});

describe('state that only a tool with an id shows', () => {
  function shakeBoards(variant, only, tenants?) {
    let store;
    // Each start begins with the first tenant.
    const server = (team = 'red') => {
      if (team === 'red') store = { boards: [], cards: [] };
      return boardsServer(store, { team, ...variant });
    };
    return fromMcpServer({ server, writes: true, tenants }).then(({ tools, world }) =>
      fuzz(tools, { world, seed: 1, runs: 0, only }),
    );
  }

  it('is read back, so that a double effect and an ignored limit are found', async () => {
    const only = ['label_card', 'list_cards'];
    expect(faultsIn(await shakeBoards({ faulty: true }, only))).to.deep.equal([
      'label_card idempotent',
      'list_cards respects-limit',
    ]);
    const sound = await shakeBoards({}, only);
    expect([sound.findings, sound.tools[0].invariants.idempotent.status], formatReport(sound)).to.deep.equal([
      [],
      'pass',
    ]);
  });

  it("shows a write to another tenant's record", async () => {
    const faultsWith = async (faulty) =>
      faultsIn(await shakeBoards({ faulty }, ['label_card'], { red: {}, blue: {} }));
    expect(await faultsWith(true)).to.include('label_card stays-scoped');
    expect(await faultsWith(false)).to.deep.equal([]);
  });

  it('shows a seeded record of another tenant as a leak, also after other calls', async () => {
    const seeded = () => ({
      boards: [{ id: 'b1', team: 'blue', title: 'Plans' }],
      cards: [{ id: 'c1', boardId: 'b1', team: 'blue', title: 'Merger with Initech', labels: [] }],
    });
    const leaks = async (faulty) => {
      const server = (team) => boardsServer(seeded(), { team, faulty });
      const { tools, world } = await fromMcpServer({ server, writes: true, tenants: { red: {}, blue: {} } });
      return faultsIn(await fuzz(tools, { world, seed: 1, runs: 0, only: ['get_card'] })).includes(
        'get_card stays-scoped',
      );
    };
    expect([await leaks(true), await leaks(false)]).to.deep.equal([true, false]);
  });

  it('gives no pass where nothing shows it', async () => {
    const report = await shakeBoards({ faulty: true, hidesCards: true }, ['label_card']);
    expect(formatReport(report)).to.match(/Skipped idempotent[^]*none\s+of\s+its\s+writes\s+showed/);
  });
});

describe("a Python server's wording", () => {
  const kinds = {
    'Error executing tool add: 1 validation error for addArguments\na\n  Field required': 'rejected',
    'Error executing tool add: No such account': 'failed',
    "Error executing tool add: 'NoneType' object has no attribute 'name'": 'crashed',
    "Error executing tool add: 'colour'": 'crashed',
    'Error executing tool add: division by zero': 'crashed',
    'Error executing tool add: Cannot divide by zero': 'failed',
  };
  for (const [text, kind] of Object.entries(kinds)) {
    it(`${text.split('\n')[0]} is ${kind}`, () =>
      expect(outcomeOfResult({ isError: true, content: [{ type: 'text', text }] }, {}).kind).to.equal(kind));
  }
});
