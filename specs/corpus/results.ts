import { randomUUID } from 'node:crypto';
import { defineWorld } from 'toolshake';
import { z } from 'zod';
import {
  CITIES,
  content,
  found,
  has,
  helpdesk,
  json,
  notebook,
  product,
  shop,
  Sku,
  tool,
  type Specimen,
} from './support.js';

/** Replies that arrive whole, and are wrong or unusable. */
export const resultFaults: Specimen[] = [
  {
    invariant: 'never-matches-everything',
    title: 'a blank query, hidden by a limit',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool('search_tickets', z.object({ q: z.string().min(1) }), ({ q }, { own }) => {
        if (!faulty && !q.trim()) return { error: 'Give a search term.' };
        return {
          query: q,
          results: own('tickets')
            .filter(({ subject }) => has(subject, q.trim()))
            .slice(0, 1),
        };
      }),
    }),
  },
  {
    invariant: 'never-matches-everything',
    title: 'a LIKE wildcard, in formatted text and with no world',
    build: (faulty) => ({
      tools: tool('find_city', z.object({ name: z.string().trim().min(1).max(40) }), ({ name }) => {
        const hits = CITIES.filter((city) =>
          (faulty ? name.split('%') : [name]).every((part) => has(city.name, part)),
        );
        if (hits.length === 0) return `Nothing matches "${name}". Known countries: Portugal, Spain, England.`;
        return `Found ${hits.length}:\n${hits.map((city, index) => `${index + 1}. ${city.name} (${city.country})`).join('\n')}`;
      }),
    }),
  },
  {
    invariant: 'never-matches-everything',
    title: 'an empty prefix deletes every product',
    build: (faulty) => ({
      world: shop,
      tools: tool(
        'discontinue',
        z.object({ prefix: faulty ? z.string() : z.string().min(1) }),
        ({ prefix }, { db }) => {
          db.tables.products = db.tables.products.filter(({ sku }) => !sku.startsWith(prefix));
          return 'Done.';
        },
      ),
    }),
  },
  {
    invariant: 'finds-own-records',
    title: 'an example fails on letter case',
    build: (faulty) => ({
      world: shop,
      tools: tool(
        'get_stock',
        Sku,
        ({ sku }, context) => ({ stock: found(product(context, faulty ? sku : sku.toUpperCase())).stock }),
        { examples: [{ sku: 'tea-01' }] },
      ),
    }),
  },
  {
    invariant: 'finds-own-records',
    title: 'a search lower-cases only one side',
    severity: 'warning',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool('search_subjects', z.object({ query: z.string().trim().min(2) }), ({ query }, { own }) => {
        const hits = own('tickets').filter(({ subject }) =>
          (faulty ? subject.toUpperCase() : subject.toLowerCase()).includes(query.toLowerCase()),
        );
        return hits.map(({ subject }) => subject).join('\n') || 'No tickets found.';
      }),
    }),
  },
  {
    invariant: 'accepts-valid-input',
    title: 'the handler demands a field that the schema calls optional',
    build: (faulty) => ({
      tools: tool(
        'quote_shipping',
        z.object({ grams: z.int().min(1), country: faulty ? z.string().optional() : z.string() }),
        ({ grams, country }) => {
          if (country === undefined) throw new Error('country is required');
          return { cents: grams % 700 };
        },
      ),
    }),
  },
  {
    invariant: 'accepts-valid-input',
    title: 'the handler reads a field under its old name',
    build: (faulty) => ({
      tools: tool('get_forecast', json({ city: { type: 'string' } }), (args) => {
        const key = faulty ? 'location' : 'city';
        if (typeof args?.[key] !== 'string') return content(`Missing required parameter: ${key}`, true);
        return args[key] === 'Atlantis' ? content('Approval is required', true) : content('Sunny.');
      }),
    }),
  },
  {
    invariant: 'clear-errors',
    title: 'an error shows its stack',
    build: (faulty) => ({
      world: shop,
      tools: tool('get_product', Sku, ({ sku }, context) => {
        try {
          return found(product(context, sku));
        } catch (error) {
          return { error: faulty ? error.stack : error.message };
        }
      }),
    }),
  },
  {
    invariant: 'clear-errors',
    title: 'a missing ticket yields ""',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool(
        'get_subject',
        z.object({ ticketId: z.string() }),
        ({ ticketId }, { own }) =>
          own('tickets').find(({ id }) => id === ticketId)?.subject ?? (faulty ? '' : 'Ticket not found.'),
      ),
    }),
  },
  {
    invariant: 'clear-errors',
    title: 'a failure says success',
    build: (faulty) => ({
      tools: tool('square_root', z.object({ x: z.number() }), ({ x }) =>
        x < 0 ? { success: faulty, error: 'x must not be negative' } : { success: true, root: Math.sqrt(x) },
      ),
    }),
  },
  {
    invariant: 'no-placeholder-text',
    title: 'a missing origin is printed',
    build: (faulty) => ({
      world: shop,
      tools: tool('describe_product', Sku, ({ sku }, context) => {
        const { name, origin } = found(product(context, sku));
        return `${name}, from ${faulty ? origin : (origin ?? 'an unknown place')}.`;
      }),
    }),
  },
  {
    invariant: 'no-placeholder-text',
    title: "a database's null stands before a unit",
    build: (faulty) => ({
      world: defineWorld({
        create: () => [
          { id: 1, kg: 4 },
          { id: 2, kg: null },
        ],
        records: (parcels) => parcels,
      }),
      tools: tool('weigh_parcel', z.object({ id: z.int() }), ({ id }, parcels) => {
        const { kg } = found<any>(parcels.find((parcel) => parcel.id === id));
        return kg === null && !faulty ? 'Not weighed: the scale gave a null value.' : `It weighs ${kg} kg.`;
      }),
    }),
  },
  {
    invariant: 'no-placeholder-text',
    title: 'a bad due date is stored',
    build: (faulty) => ({
      world: notebook,
      tools: tool('add_reminder', z.object({ dueDate: z.string() }), ({ dueDate }, notes) => {
        const due = new Date(dueDate);
        if (!faulty && Number.isNaN(due.getTime())) return { ok: false, error: 'dueDate must be a date.' };
        notes.set(randomUUID(), { due: due.toUTCString() });
        return { ok: true };
      }),
    }),
  },
  {
    invariant: 'bounded-output',
    title: 'an export passes the size that the user set',
    build: (faulty) => ({
      options: { maxOutputChars: 5000 },
      tools: tool('export_rows', z.object({ rows: z.int().min(1).max(2000) }), ({ rows }) =>
        Array.from({ length: faulty ? rows : Math.min(rows, 50) }, (_, row) => ({ row })),
      ),
    }),
  },
  {
    invariant: 'bounded-output',
    title: 'a raw page',
    severity: 'warning',
    build: (faulty) => ({
      tools: tool('get_help', z.object({ topic: z.enum(['returns']) }), () =>
        content(faulty ? '<!DOCTYPE html><html><body>Returns are free.</body></html>' : 'Returns are free.'),
      ),
    }),
  },
  {
    invariant: 'respects-limit',
    title: 'one item too many',
    build: (faulty) => ({
      world: shop,
      tools: tool(
        'list_products',
        z.object({ limit: z.int().min(1).default(20) }),
        ({ limit }, { products }) => ({
          products: products.slice(0, faulty ? limit + 1 : limit),
          facets: ['tea', 'mugs', 'pots'],
        }),
      ),
    }),
  },
  {
    invariant: 'respects-limit',
    title: 'a text answer ignores its limit',
    build: (faulty) => ({
      tools: tool('list_cities', z.object({ max_results: z.int().min(1).max(10) }), (args) =>
        [
          'Cities:',
          ...CITIES.slice(0, faulty ? 10 : args.max_results).map(
            ({ name, country }) => `- ${name}\n  country: ${country}`,
          ),
        ].join('\n'),
      ),
    }),
  },
];
