import { expect } from 'chai';
import { fromJsonTools, fuzz, suiteOf } from 'toolshake';
import { helpdesk, json } from '../corpus/support.js';
import { faultsIn } from '../support/reports.js';

const parameters = json({ id: { type: 'string' } });
const options = { world: helpdesk, seed: 1, runs: 0 };
const find = (args, { tickets }) =>
  tickets.find(({ id }) => id === args?.id) ?? { error: 'Ticket not found' };
const styles = {
  'chat completions': { type: 'function', function: { name: 'get_ticket', parameters } },
  responses: { type: 'function', name: 'get_ticket', parameters },
  Anthropic: { name: 'get_ticket', input_schema: parameters },
};

describe('plain JSON definitions', () => {
  for (const [style, definition] of Object.entries(styles)) {
    it(`in the ${style} style get their handlers by name`, async () => {
      expect(faultsIn(await fuzz(fromJsonTools([definition], { get_ticket: find }), options))).to.deep.equal([
        'get_ticket stays-scoped',
      ]);
    });
  }

  it('take handlers that are built for each request, and settings', async () => {
    const tools = fromJsonTools(
      [styles.responses],
      (context: any) => ({ get_ticket: (args) => find(args, { tickets: context.own('tickets') }) }),
      { get_ticket: { effect: 'read' } },
    );
    const report = await fuzz(tools, options);
    expect([report.status, report.tools[0].invariants['read-only'].status]).to.deep.equal(['pass', 'pass']);
  });

  it("are recognised among a module's exports", async () => {
    const suite = suiteOf({
      definitions: [styles.Anthropic],
      handlers: { get_ticket: find },
      world: helpdesk,
      other: 1,
    });
    expect(faultsIn(await fuzz(suite.tools, { ...suite.options, seed: 1 }))).to.deep.equal([
      'get_ticket stays-scoped',
    ]);
  });

  it('refuse a handler or settings that name no tool', () => {
    expect(() => fromJsonTools([styles.responses], { get_tickets: find })).to.throw('no definition');
    expect(() => fromJsonTools([styles.responses], {}, { get_tickets: {} })).to.throw(
      'Did you mean "get_ticket"',
    );
  });
});
