import { setTimeout as sleep } from 'node:timers/promises';
import { fingerprint, wordsOf, type PlainObject } from '../../arbitraries/values.js';
import { CREATE_VERBS } from '../data/names.js';
import type { Outcome } from '../outcome/outcome.js';
import type { Tool } from '../tool.js';
import { idsFor, lookupOf, type Answer, type Lookup } from './lookups.js';
import type { ServerLink } from './server-link.js';

const MAX_LISTINGS = 4;
const MAX_LOOKUPS = 4;
const MAX_CREATED = 12;
const READ_MS = 2000;
/** A reader slower than this would be most of the run's time. */
const QUICK_READ_MS = 100;
/** Their answers change by themselves, or count the calls that are made. */
const RESTLESS_WORDS =
  /^(?:time|now|clock|date|random|uptime|health|ping|metrics|usage|stats|env|version|logs?|history)$/;

type Tenant = string | undefined;

/** Reads a server's state back through its own read-only tools, as each tenant sees it. */
export class StateReader {
  private readonly listings: string[] = [];
  private readonly lookups = new Set<Lookup>();
  private readonly provenLookups = new Set<Lookup>();
  private readonly lastListed = new Map<Tenant, PlainObject>();
  /** Kept until a tool is called that may write, since each id costs a call. */
  private readonly lookedUp = new Map<Tenant, PlainObject>();
  private readonly created = new Map<Tenant, Answer[]>();

  constructor(private readonly links: Map<Tenant, ServerLink>) {}

  get hasListings(): boolean {
    return this.listings.length > 0;
  }

  /** The tools that are in use. */
  get names(): string[] {
    return [...this.listings, ...[...this.lookups].map(({ name }) => name)];
  }

  async choose(readers: Tool[], followsIds: boolean): Promise<void> {
    const [link] = this.links.values();
    const calm = readers.filter(({ name }) => !wordsOf(name).some((word) => RESTLESS_WORDS.test(word)));
    for (const { name, input } of calm) {
      if (this.listings.length === MAX_LISTINGS || (input as { required?: unknown[] }).required?.length)
        continue;
      if (await this.isSteady(link!, name, {}, await this.call(link!, name, {}))) this.listings.push(name);
    }
    // A list within a parent comes first, as it gives the ids for the others.
    const isList = ({ name }: Lookup): number => Number(wordsOf(name).includes('list'));
    const lookups = calm.flatMap((tool) => (followsIds && lookupOf(tool)) || []);
    for (const lookup of lookups.toSorted((a, b) => isList(b) - isList(a)).slice(0, MAX_LOOKUPS))
      this.lookups.add(lookup);
  }

  noteCall(tenant: Tenant, { name, effect }: Pick<Tool, 'name' | 'effect'>, { kind, data }: Outcome): void {
    if (effect === 'read') return;
    this.lookedUp.clear();
    const created = this.created.get(tenant) ?? [];
    if (
      kind === 'ok' &&
      created.length < MAX_CREATED &&
      wordsOf(name).some((word) => CREATE_VERBS.test(word))
    )
      this.created.set(tenant, [...created, { name, data }]);
  }

  forgetCreated(): void {
    this.created.clear();
  }

  /** A listing that fails shows nothing new: its own campaign reports that. */
  async read(tenant: Tenant): Promise<PlainObject> {
    const link = this.links.get(tenant)!;
    const listed = { ...this.lastListed.get(tenant) };
    for (const name of this.listings) {
      const outcome = await this.call(link, name, {});
      if (outcome.kind === 'ok' || (outcome.isRefusal && outcome.isDressedAsSuccess))
        listed[name] = outcome.data;
    }
    this.lastListed.set(tenant, listed);
    const found = this.lookedUp.get(tenant) ?? (await this.lookUp(tenant, listed));
    this.lookedUp.set(tenant, found);
    return { ...listed, ...found };
  }

  async readAfresh(): Promise<PlainObject[]> {
    const all: PlainObject[] = [];
    this.lastListed.clear();
    this.lookedUp.clear();
    for (const tenant of this.links.keys()) all.push(await this.read(tenant));
    return all;
  }

  private async lookUp(tenant: Tenant, listed: PlainObject): Promise<PlainObject> {
    const link = this.links.get(tenant)!;
    const answers = [
      ...Object.entries(listed).map(([name, data]) => ({ name, data })),
      ...(this.created.get(tenant) ?? []),
    ];
    const records: PlainObject = {};
    for (const lookup of this.lookups) {
      const { name, key } = lookup;
      const found: unknown[] = [];
      for (const id of idsFor(lookup, answers)) {
        const outcome = await this.call(link, name, { [key]: id });
        const isUnproven = outcome.kind === 'ok' && !this.provenLookups.has(lookup);
        const isCostly = outcome.wasFatal || outcome.kind === 'timed-out';
        if (isCostly || (isUnproven && !(await this.isSteady(link, name, { [key]: id }, outcome)))) {
          this.lookups.delete(lookup);
          break;
        }
        if (outcome.kind !== 'ok') continue;
        this.provenLookups.add(lookup);
        found.push(outcome.data);
      }
      records[name] = this.lookups.has(lookup) ? found : [];
      answers.push(...found.map((data) => ({ name, data })));
    }
    return records;
  }

  private async call(link: ServerLink, name: string, args: object): Promise<Outcome> {
    await link.ready();
    return link.call(name, args, READ_MS);
  }

  /** Whether the same call soon gives the same answer again. */
  private async isSteady(link: ServerLink, name: string, args: object, first: Outcome): Promise<boolean> {
    if (first.kind !== 'ok') return false;
    await sleep(5);
    await link.ready();
    const startedAt = performance.now();
    const second = await link.call(name, args, READ_MS);
    const isQuick = performance.now() - startedAt < QUICK_READ_MS;
    return second.kind === 'ok' && isQuick && fingerprint(first.data) === fingerprint(second.data);
  }
}
