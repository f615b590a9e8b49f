import { betaTool } from '@anthropic-ai/sdk/helpers/beta/json-schema';
import { betaZodTool } from '@anthropic-ai/sdk/helpers/beta/zod';
import { tool as langChainTool } from '@langchain/core/tools';
import { createTool } from '@mastra/core/tools';
import { setTracingDisabled, tool as agentsTool } from '@openai/agents';
import * as ai7 from 'ai';
import * as ai6 from 'ai-6';
import { expect } from 'chai';
import { z } from 'zod';
import { fromAnthropicTools } from '../../dist/lib/adapters/anthropic.js';
import { fromLangChainTools } from '../../dist/lib/adapters/langchain.js';
import { fromMastraTools } from '../../dist/lib/adapters/mastra.js';
import { fromOpenAiAgentsTools } from '../../dist/lib/adapters/openai-agents.js';
import { fromAiTools } from '../../dist/lib/ai.js';
import { formatReport, fuzz, suiteOf } from '../../dist/lib/index.js';
import { helpdesk } from '../../specs/corpus/support.js';
import { faultsIn } from '../../specs/support/reports.js';

process.env.MASTRA_TELEMETRY_DISABLED = '1';
setTracingDisabled(true);

const [name, description] = ['get_ticket', 'Fetch a ticket.'];
const input = z.object({ id: z.string() });
const options = { world: helpdesk, seed: 1, runs: 10 };

/** When faulty, it forgets the tenant and crashes on a missing ticket. */
const lookup =
  (faulty: boolean) =>
  (id, { tickets, org }) => {
    const ticket = tickets.find((each) => each.id === id && (faulty || each.org === org));
    if (!ticket && !faulty) throw new Error('Ticket not found');
    return ticket.subject;
  };

const agentsOptions = (find) => ({
  name,
  description,
  parameters: input,
  execute: ({ id }, run) => find(id, run.context),
});

/** Each gives its SDK's tools, or a function that builds them, around a lookup. */
const sdks: Record<string, [from: any, build: (find) => any]> = {
  'ai 7': [
    fromAiTools,
    (find) => ({
      [name]: ai7.tool({ inputSchema: input, execute: ({ id }, { context }) => find(id, context) }),
    }),
  ],
  'ai 6': [
    fromAiTools,
    (find) => ({
      [name]: ai6.tool({
        inputSchema: input,
        execute: ({ id }, call) => find(id, call.experimental_context),
      }),
    }),
  ],
  'ai 7 with a wrapped schema, built per request': [
    fromAiTools,
    (find) => (context) => ({
      [name]: ai7.tool({ inputSchema: ai7.zodSchema(input), execute: ({ id }) => find(id, context) }),
    }),
  ],
  LangChain: [
    fromLangChainTools,
    (find) => [
      langChainTool(({ id }, config) => find(id, config.context), { name, description, schema: input }),
    ],
  ],
  'LangChain with JSON Schema': [
    fromLangChainTools,
    (find) => [
      langChainTool(({ id }, config) => find(id, config.configurable), {
        name,
        description,
        schema: z.toJSONSchema(input),
      }),
    ],
  ],
  'OpenAI Agents, by the options': [fromOpenAiAgentsTools, (find) => [agentsOptions(find)]],
  Mastra: [
    fromMastraTools,
    (find) => [
      createTool({
        id: name,
        description,
        inputSchema: input,
        execute: async ({ id }, { requestContext }) =>
          find(id, { tickets: requestContext.get('tickets'), org: requestContext.get('org') }),
      }),
    ],
  ],
  Anthropic: [
    fromAnthropicTools,
    (find) => (context) => [
      betaZodTool({ name, description, inputSchema: input, run: ({ id }) => find(id, context) }),
    ],
  ],
};

describe('adapters', () => {
  for (const [sdk, [from, build]] of Object.entries(sdks)) {
    it(`${sdk}: the faulty tool is caught, also as a module's export, and the sound one passes`, async () => {
      const faults = [`${name} never-crashes`, `${name} stays-scoped`];
      expect(faultsIn(await fuzz(from(build(lookup(true))), options))).to.have.members(faults);
      expect(faultsIn(await fuzz(suiteOf({ tools: build(lookup(true)) }).tools, options))).to.have.members(
        faults,
      );
      const report = await fuzz(from(build(lookup(false)), { [name]: { effect: 'read' } }), options);
      expect([report.status, report.findings], formatReport(report)).to.deep.equal(['pass', []]);
      expect(report.tools[0].invariants['read-only'].status).to.equal('pass');
      expect(report.tools[0].reached).to.be.below(report.tools[0].calls);
    });
  }

  it('OpenAI Agents, by the built tool: the report says what the SDK hides', async () => {
    const report = await fuzz(fromOpenAiAgentsTools([agentsTool(agentsOptions(lookup(true)))]), options);
    expect(faultsIn(report)).to.deep.equal([`${name} stays-scoped`]);
    expect(formatReport(report)).to.match(/Skipped never-crashes[^]*hides\s+errors/);
  });

  it('LangChain: a handler gets the call that it answers', async () => {
    const answer = langChainTool((_, config) => `Answer to ${config.toolCall.id}`, {
      name,
      description,
      schema: input,
    });
    expect(faultsIn(await fuzz(fromLangChainTools([answer]), { seed: 1 }))).to.deep.equal([]);
  });

  it('ai: a crash in toModelOutput is found, after a result and after a stream', async () => {
    const executes = [
      ({ id }) => (id ? { id } : null),
      async function* ({ id }) {
        yield id ? { id } : null;
      },
    ];
    for (const execute of executes) {
      const faultsWith = async (show) => {
        const toModelOutput = ({ output }) => ({ type: 'text', value: show(output) });
        return faultsIn(
          await fuzz(fromAiTools({ [name]: ai7.tool({ inputSchema: input, execute, toModelOutput }) }), {
            seed: 1,
          }),
        );
      };
      expect(await faultsWith((output) => output.id)).to.deep.equal([`${name} never-crashes`]);
      expect(await faultsWith((output) => output?.id ?? 'Nothing.')).to.deep.equal([]);
    }
  });

  it('a plain JSON Schema that the SDK does not enforce leaves the handler to defend itself', async () => {
    const schema = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] } as const;
    const shout = ({ text }) => text.toUpperCase();
    const lists = [
      fromAiTools({ shout: ai7.tool({ inputSchema: ai7.jsonSchema(schema), execute: shout }) }),
      fromAnthropicTools([betaTool({ name: 'shout', description, inputSchema: schema, run: shout })]),
    ];
    for (const tools of lists)
      expect(faultsIn(await fuzz(tools, { seed: 1 }))).to.include('shout never-crashes');
  });

  it("Mastra's own output check is reported as a broken output schema", async () => {
    const half = createTool({
      id: 'half',
      description,
      inputSchema: z.object({ n: z.int() }),
      outputSchema: z.int(),
      execute: async ({ n }) => n / 2,
    });
    expect(faultsIn(await fuzz(fromMastraTools([half]), { seed: 1 }))).to.deep.equal([
      'half matches-output-schema',
    ]);
  });
});
