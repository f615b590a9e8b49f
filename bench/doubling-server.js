import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const server = new McpServer({ name: 'doubling', version: '1' });
server.registerTool(
  'double',
  { inputSchema: z.object({ a: z.int() }), annotations: { readOnlyHint: true } },
  ({ a }) => ({
    content: [{ type: 'text', text: String(a * 2) }],
  }),
);
await server.connect(new StdioServerTransport());
