import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Sdks } from './sdk.js';

export const V1 = '@modelcontextprotocol/sdk';
export const V2 = { server: '@modelcontextprotocol/server', client: '@modelcontextprotocol/client' };

export interface StubServer {
  registerTool(name: string, config: object, handler: (args: unknown) => unknown): unknown;
  connect(transport: unknown): Promise<void>;
}

export interface StubClient {
  connect(transport: unknown): Promise<void>;
  listTools(): Promise<unknown>;
  callTool(params: object): Promise<unknown>;
  close(): Promise<void>;
}

/** The client's end of a connection. */
export interface Wire {
  transport: { onmessage?: (message: unknown, ...rest: unknown[]) => void };
  close?(): void;
}

type Class<T> = new (...args: unknown[]) => T;

/** The parts of the SDK that a probe uses. Each major keeps them in other modules. */
interface Parts {
  McpServer: Class<StubServer>;
  Client: Class<StubClient>;
  InMemoryTransport: { createLinkedPair(): [Wire['transport'], unknown] };
  StdioServerTransport: Class<unknown>;
  StdioClientTransport: Class<Wire['transport']>;
  StreamableHTTPServerTransport: Class<{ handleRequest(...args: unknown[]): Promise<void> }>;
  StreamableHTTPClientTransport: Class<Wire['transport']>;
  createMcpHandler(build: () => StubServer): { fetch(request: Request): Promise<Response> };
}

const MODULES = {
  v1: [
    '/server/mcp.js',
    '/client/index.js',
    '/inMemory.js',
    '/server/stdio.js',
    '/client/stdio.js',
    '/server/streamableHttp.js',
    '/client/streamableHttp.js',
  ].map((path) => [V1, path]),
  v2: [V2.server, V2.client].flatMap((name) => [
    [name, ''],
    [name, '/stdio'],
  ]),
};

export async function partsOf(sdks: Sdks, major: 'v1' | 'v2'): Promise<Parts> {
  const parts = {};
  for (const [name, path] of MODULES[major]) Object.assign(parts, await sdks.load(name!, path));
  return parts as Parts;
}

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

async function memory(parts: Parts, build: () => StubServer): Promise<Wire> {
  const [transport, serverSide] = parts.InMemoryTransport.createLinkedPair();
  await build().connect(serverSide);
  return { transport };
}

/** A schema cannot be handed to another process, so the child only relays its stdio to the server in this one. */
async function stdio(parts: Parts, build: () => StubServer): Promise<Wire> {
  const server = build();
  const listener = createServer((socket) => {
    socket.on('error', () => {});
    void server.connect(new parts.StdioServerTransport(socket, socket));
  });
  const relay = `process.stdin.pipe(net.connect(${await portOf(listener)}, '127.0.0.1')).pipe(process.stdout)`;
  return {
    transport: new parts.StdioClientTransport({ command: process.execPath, args: ['-e', relay] }),
    close: () => listener.close(),
  };
}

async function http(parts: Parts, build: () => StubServer): Promise<Wire> {
  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const body = (await buffer(request)).toString();
    if (!parts.createMcpHandler) {
      const transport = new parts.StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await build().connect(transport);
      return transport.handleRequest(request, response, JSON.parse(body));
    }
    const headers = request.headers as Record<string, string>;
    const reply = await parts
      .createMcpHandler(build)
      .fetch(new Request('http://127.0.0.1/', { method: 'POST', headers, body }));
    return response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  }
  const listener = createHttpServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  );
  const url = new URL(`http://127.0.0.1:${await portOf(listener)}/`);
  return {
    transport: new parts.StreamableHTTPClientTransport(url),
    close: () => listener.close().closeAllConnections(),
  };
}

export const WIRES = { memory, stdio, http };
