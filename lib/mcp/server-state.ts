import { setTimeout as sleep } from 'node:timers/promises';
import { fingerprint, wordsOf, type PlainObject } from '../../arbitraries/values.js';
import type { World } from '../world.js';
import type { Sandbox } from './sandbox.js';
import type { ServerLink } from './server-link.js';

const MAX_READERS = 4;
const READ_MS = 2000;
/** A reader slower than this would be most of the run's time. */
const QUICK_READ_MS = 100;
/** Their answers change by themselves, or count the calls that are made. */
const RESTLESS_WORDS =
  /^(?:time|now|clock|date|random|uptime|health|ping|metrics|usage|stats|env|version|logs?|history)$/;
const FORCED_RESTARTS = 4;
const BLIND_RESTARTS = 12;

/** A server as a world: its folder and its read-only tools show the state, and a restart makes it fresh. */
export class ServerState {
  readonly world: World<ServerState, string | undefined>;
  private readers: string[] = [];
  private pristine: string | undefined;
  private lastRead = new Map<string | undefined, PlainObject>();
  private isRunning = true;
  private hasShownChange = false;
  private blindRestarts = 0;
  private forcedRestarts = 0;

  constructor(
    private readonly links: Map<string | undefined, ServerLink>,
    private readonly sandbox: Sandbox | undefined,
    canRestart: boolean,
  ) {
    const tenants = [...links.keys()].filter((tenant) => tenant !== undefined);
    this.world = {
      ...(tenants.length > 0 && { tenants }),
      persistent: !canRestart,
      create: async () => {
        if (!this.isRunning) await this.restart();
        return this;
      },
      context: (_, tenant) => tenant,
      ...(sandbox && { snapshot: () => sandbox.view() }),
      ...(canRestart ? { reset: () => this.reset(), restart: () => this.restart() } : { reset: () => {} }),
      destroy: () => this.close(),
    };
  }

  /** Keeps the tools that need no arguments and give the same answer twice, as windows on the state. */
  async chooseReaders(candidates: string[]): Promise<void> {
    const link = [...this.links.values()][0]!;
    for (const name of candidates.filter(
      (each) => !wordsOf(each).some((word) => RESTLESS_WORDS.test(word)),
    )) {
      if (this.readers.length === MAX_READERS) break;
      await link.ready();
      const first = await link.call(name, {}, READ_MS);
      await sleep(5);
      await link.ready();
      const startedAt = performance.now();
      const second = first.kind === 'ok' ? await link.call(name, {}, READ_MS) : undefined;
      const isQuick = performance.now() - startedAt < QUICK_READ_MS;
      if (second?.kind === 'ok' && isQuick && fingerprint(first.data) === fingerprint(second.data))
        this.readers.push(name);
    }
    if (this.readers.length > 0) this.world.records = (_, tenant) => this.read(tenant);
    this.sandbox?.markStarted();
    this.pristine = await this.readAll();
  }

  async close(): Promise<void> {
    await this.stop();
    this.sandbox?.remove();
  }

  /** A reader that fails shows nothing new: its own campaign reports that. */
  private async read(tenant: string | undefined): Promise<PlainObject> {
    const link = this.links.get(tenant)!;
    const records = { ...this.lastRead.get(tenant) };
    for (const name of this.readers) {
      await link.ready();
      const outcome = await link.call(name, {}, READ_MS);
      if (outcome.kind === 'ok' || (outcome.isRefusal && outcome.isDressedAsSuccess))
        records[name] = outcome.data;
    }
    this.lastRead.set(tenant, records);
    return records;
  }

  private async readAll(): Promise<string> {
    const all: unknown[] = [];
    this.lastRead.clear();
    for (const tenant of this.links.keys()) all.push(await this.read(tenant));
    // Records that the server seeds at each start may have new ids and times.
    return fingerprint(all).replace(/[\da-f]{8}-[\da-f-]{27}|\d{4}-\d\d-\d\dT[\d:.+Z]+|\b\d{10,13}\b/g, '');
  }

  private async stop(): Promise<void> {
    this.isRunning = false;
    await Promise.all([...this.links.values()].map(({ connection }) => connection.stop()));
  }

  private async restart(): Promise<void> {
    await this.stop();
    this.sandbox?.restoreTemplate();
    for (const { connection } of this.links.values()) await connection.start();
    this.isRunning = true;
    // State that outlives a restart lives outside the sandbox, and so no two runs can be compared.
    if ((await this.readAll()) !== this.pristine) this.world.persistent = true;
    this.sandbox?.markStarted();
  }

  /** A restart takes a hundred times as long as putting the files back, so it is kept for when that is not enough. */
  private async reset(): Promise<void> {
    const { sandbox, world } = this;
    const canRestore = sandbox && !world.slowToReset && !sandbox.needsRestart;
    const hadChanged = canRestore ? sandbox.restoreStarted() : false;
    if (!canRestore || (!world.persistent && (await this.readAll()) !== this.pristine)) {
      // Once may be an accident. More often, its state is in memory or in a database file.
      if (sandbox && ++this.forcedRestarts >= FORCED_RESTARTS) world.slowToReset = true;
      return this.restart();
    }
    this.hasShownChange ||= hadChanged;
    // A server that shows no state may still keep some. It is restarted while its cases are being worked out.
    if (!this.hasShownChange && this.readers.length === 0 && this.blindRestarts++ < BLIND_RESTARTS)
      await this.restart();
  }
}
