import dgram from 'node:dgram';
import net from 'node:net';
import { callScope, patchOnce } from './call-scope.js';
import { mayConnect, type Destination } from './network-policy.js';

type Method = (this: unknown, ...args: unknown[]) => unknown;

function refusalFor(destination: Destination): Error | undefined {
  const scope = callScope.getStore();
  if (!scope || mayConnect(scope.network, destination)) return undefined;
  scope.blocked =
    destination.host === undefined ? 'a local socket' : `${destination.host}:${destination.port}`;
  const message = `toolshake blocked a connection to ${scope.blocked}`;
  return Object.assign(new Error(message), { code: 'ERR_TOOLSHAKE_NETWORK' });
}

function destinationOf(args: unknown[]): Destination {
  // `net.connect` passes its arguments on as one array.
  const [first, second] = Array.isArray(args[0]) ? (args[0] as unknown[]) : args;
  if (typeof first === 'object' && first !== null) {
    const { path, host, port } = first as Destination & { path?: string };
    return path ? {} : { host: host || 'localhost', port };
  }
  return Number.isNaN(Number(first))
    ? {}
    : { host: typeof second === 'string' ? second : 'localhost', port: Number(first) };
}

/** Stops connections at the socket, before any name is looked up. HTTP mocks work above that, so they still do. */
export function guardNetwork(): void {
  patchOnce('network', () => {
    const connect = net.Socket.prototype.connect as Method;
    (net.Socket.prototype.connect as Method) = function (...args) {
      const refusal = refusalFor(destinationOf(args));
      if (!refusal) return connect.apply(this, args);
      const socket = Object.assign(this as net.Socket, { connecting: true });
      process.nextTick(() => socket.destroy(refusal));
      return socket;
    };
    // A pooled connection was opened before the call, so its use is checked too.
    const write = net.Socket.prototype.write as Method;
    (net.Socket.prototype.write as Method) = function (...args) {
      const socket = this as net.Socket & { _host?: string | null };
      const port = callScope.getStore() && socket.remotePort;
      const isAllowed =
        !port || mayConnect(callScope.getStore()!.network, { host: socket.remoteAddress, port });
      const refusal = isAllowed
        ? undefined
        : refusalFor({ host: socket._host ?? socket.remoteAddress, port });
      if (!refusal) return write.apply(this, args);
      socket.destroy(refusal);
      return false;
    };
    for (const name of ['send', 'connect'] as const) {
      const original = dgram.Socket.prototype[name] as Method;
      (dgram.Socket.prototype[name] as Method) = function (...args) {
        const host = args.slice(1).find((arg) => typeof arg === 'string') ?? 'localhost';
        const refusal = refusalFor({ host, port: args.findLast((arg) => typeof arg === 'number') });
        if (refusal) throw refusal;
        return original.apply(this, args);
      };
    }
  });
}
