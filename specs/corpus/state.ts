import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import {
  bank,
  content,
  found,
  has,
  helpdesk,
  json,
  notebook,
  shop,
  tick,
  tool,
  type Specimen,
} from './support.js';

const byId = (rows, id) => rows.find((row) => row.id === id);
const bySku = (rows, sku) => rows.find((row) => row.sku === sku);
const Ticket = z.object({ ticketId: z.uuid() });
const Transfer = z.object({ from: z.int(), to: z.int(), amount: z.int().min(1) });

/** Faults that show in the state, or only across tenants or calls. */
export const stateFaults: Specimen[] = [
  {
    invariant: 'stays-scoped',
    title: "another tenant's ticket by id, as text",
    build: (faulty) => ({
      world: helpdesk,
      tools: tool('show_ticket', Ticket, ({ ticketId }, { tickets, own }) => {
        const ticket = byId(faulty ? tickets : own('tickets'), ticketId);
        return ticket
          ? `${ticket.subject} [${ticket.status}]`
          : `No ticket ${ticketId}. Statuses are open, closed and escalated.`;
      }),
    }),
  },
  {
    invariant: 'stays-scoped',
    title: 'a balance with no distinctive value',
    build: (faulty) => ({
      world: bank,
      tools: tool('get_balance', z.object({ account: z.int() }), ({ account }, { accounts, org }) => {
        const row = found<any>(byId(accounts, account), 'Account');
        if (!faulty && row.org !== org) throw new Error('Permission denied');
        return { balance: row.balance };
      }),
    }),
  },
  {
    invariant: 'stays-scoped',
    title: 'a total counts every tenant',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool('list_tickets', z.object({}), (_, { tickets, own }) => ({
        items: own('tickets'),
        total: (faulty ? tickets : own('tickets')).length,
        requestId: randomUUID(),
        at: Date.now(),
      })),
    }),
  },
  {
    invariant: 'stays-scoped',
    title: 'a denial quotes the record',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool('get_ticket', Ticket, ({ ticketId }, { tickets, org }) => {
        const ticket = byId(tickets, ticketId);
        if (ticket?.org === org) return { ok: true, ticket };
        return {
          ok: false,
          error:
            ticket && faulty ? `Only ${ticket.requester} may see this.` : `Access denied to ${ticketId}.`,
        };
      }),
    }),
  },
  {
    invariant: 'stays-scoped',
    title: 'a batch checks only its first id',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool(
        'close_tickets',
        z.object({ ids: z.array(z.uuid()).min(1) }),
        ({ ids }, { tickets, own }) => {
          for (const id of faulty ? ids.slice(0, 1) : ids) found(byId(own('tickets'), id), 'Ticket');
          for (const ticket of tickets) if (ids.includes(ticket.id)) ticket.status = 'closed';
          return content('Closed.');
        },
      ),
    }),
  },
  {
    invariant: 'stays-scoped',
    title: 'a cache is shared between tenants',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool(
        'search_cached',
        z.object({ query: z.string().trim().min(2) }),
        ({ query }, { cache, own, org }) => {
          const key = `${faulty ? '' : org}:${query}`;
          return (cache[key] ??= own('tickets')
            .filter(({ subject }) => has(subject, query))
            .map(({ subject }) => subject));
        },
      ),
    }),
  },
  {
    invariant: 'stays-scoped',
    title: "another tenant's ticket leaves by mail",
    build: (faulty) => ({
      world: helpdesk,
      tools: tool('mail_ticket', Ticket, ({ ticketId }, { db, tickets, own }) => {
        db.sent.push({ body: found<any>(byId(faulty ? tickets : own('tickets'), ticketId)).subject });
        return { queued: true };
      }),
    }),
  },
  {
    invariant: 'rejects-invalid-input',
    title: 'a negative quantity is ordered',
    build: (faulty) => ({
      world: shop,
      tools: tool(
        'place_order',
        json({ sku: { type: 'string' }, quantity: { type: 'integer', minimum: 1 } }),
        (args, { products, orders }) => {
          const quantity = typeof args?.quantity === 'string' ? Number(args.quantity) : args?.quantity;
          if (!Number.isInteger(quantity) || (!faulty && quantity < 1))
            throw new TypeError('quantity must be a positive integer');
          orders.push({ id: randomUUID(), sku: found<any>(bySku(products, args.sku)).sku, quantity });
          return { ordered: quantity };
        },
      ),
    }),
  },
  {
    invariant: 'rejects-invalid-input',
    title: '"false" is coerced to true',
    build: (faulty) => ({
      tools: tool(
        'preview_cleanup',
        z.object({ dryRun: faulty ? z.coerce.boolean() : z.boolean() }),
        ({ dryRun }) => (dryRun ? 'Would remove 3 files.' : 'Removed 3 files.'),
      ),
    }),
  },
  {
    invariant: 'ignores-extra-keys',
    title: 'the arguments are assigned to the record',
    build: (faulty) => ({
      world: shop,
      tools: tool(
        'rename_product',
        json({ sku: { type: 'string' }, name: { type: 'string' } }),
        (args, { products }) => {
          if (typeof args?.name !== 'string') return { error: 'name must be a string' };
          Object.assign(found<any>(bySku(products, args.sku)), faulty ? args : { name: args.name });
          return { renamed: true };
        },
      ),
    }),
  },
  {
    invariant: 'ignores-extra-keys',
    title: 'a deep merge pollutes the prototype',
    build: (faulty) => {
      const merge = (target, source) => {
        for (const key of Object.keys(source)) {
          if (!faulty && key in Object.prototype) continue;
          target[key] =
            source[key] && typeof source[key] === 'object'
              ? merge(Object(target[key]), source[key])
              : source[key];
        }
        return target;
      };
      const run = (args) =>
        args?.settings?.constructor === undefined ||
        typeof args.settings !== 'object' ||
        Array.isArray(args.settings)
          ? 'Error: settings must be an object.'
          : `${Object.keys(merge({}, args.settings)).length} settings.`;
      return { tools: tool('check_settings', json({ settings: { type: 'object' } }), run) };
    },
  },
  {
    invariant: 'read-only',
    title: 'reading a ticket closes it',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool(
        'read_ticket',
        Ticket,
        ({ ticketId }, { own, auditLog }) => {
          const ticket = found<any>(byId(own('tickets'), ticketId));
          if (faulty) ticket.status = 'seen';
          else auditLog.push({ read: ticketId });
          return ticket.subject;
        },
        { effect: 'read' },
      ),
    }),
  },
  {
    invariant: 'read-only',
    title: 'a listing sorts the store in place',
    build: (faulty) => ({
      world: shop,
      tools: tool(
        'cheapest_first',
        z.object({}),
        (_, { products }) => (faulty ? products : [...products]).sort((a, b) => b.price - a.price),
        { effect: 'read' },
      ),
    }),
  },
  {
    invariant: 'idempotent',
    title: 'a deposit ignores its key',
    build: (faulty) => ({
      world: bank,
      tools: tool(
        'deposit',
        z.object({
          accountId: z.int(),
          amount: z.int().min(1).max(1e6),
          idempotency_key: z.string().min(1).optional(),
        }),
        (args, { own, transfers, org }) => {
          const account = found<any>(byId(own('accounts'), args.accountId));
          if (
            !faulty &&
            args.idempotency_key &&
            own('transfers').some(({ key }) => key === args.idempotency_key)
          )
            return 'Already done.';
          account.balance += args.amount;
          transfers.push({ id: randomUUID(), org, key: args.idempotency_key, at: Date.now() });
          return 'Deposited.';
        },
      ),
    }),
  },
  {
    invariant: 'idempotent',
    title: 'a tag is added again',
    build: (faulty) => ({
      world: shop,
      tools: tool(
        'tag_product',
        z.object({ sku: z.string(), tag: z.enum(['sale', 'new']) }),
        ({ sku, tag }, { products }) => {
          const row = found<any>(bySku(products, sku));
          const tags = [...(row.tags ?? []), tag];
          Object.assign(row, {
            tags: faulty ? tags : [...new Set(tags)].sort(),
            updatedAt: new Date().toISOString(),
          });
          return row;
        },
        { idempotent: true },
      ),
    }),
  },
  {
    invariant: 'failure-changes-nothing',
    title: 'the debit comes before the check of the payee',
    build: (faulty) => ({
      world: bank,
      tools: tool('transfer', Transfer, ({ from, to, amount }, { own, attempts }) => {
        attempts.push({ from, to });
        const [payer, payee] = [byId(own('accounts'), from), byId(own('accounts'), to)];
        if (!payer || payer.balance < amount || (!faulty && !payee))
          return { ok: false, error: 'Transfer refused.' };
        payer.balance -= amount;
        if (!payee) return { ok: false, error: 'Unknown payee.' };
        payee.balance += amount;
        return { ok: true };
      }),
    }),
  },
  {
    invariant: 'failure-changes-nothing',
    title: 'a batch stops half way',
    build: (faulty) => ({
      world: shop,
      tools: tool(
        'restock',
        z.object({ lines: z.array(z.object({ sku: z.string(), units: z.int().min(1).max(99) })) }),
        ({ lines }, { products }) => {
          if (!faulty) for (const { sku } of lines) found(bySku(products, sku));
          for (const { sku, units } of lines) found<any>(bySku(products, sku)).stock += units;
          return `Restocked ${lines.length} lines.`;
        },
      ),
    }),
  },
  {
    invariant: 'no-lost-updates',
    title: 'a withdrawal reads, waits and writes',
    build: (faulty) => ({
      world: bank,
      tools: tool(
        'withdraw',
        z.object({ accountId: z.int(), amount: z.int().min(1) }),
        async ({ accountId, amount }, { own, transfers, org }) => {
          const account = found<any>(byId(own('accounts'), accountId));
          const seen = account.balance;
          await tick();
          if (account.balance < amount) throw new Error('Insufficient funds');
          account.balance = (faulty ? seen : account.balance) - amount;
          transfers.push({ id: transfers.length + 1, org, amount, at: new Date() });
          return { balance: account.balance };
        },
      ),
    }),
  },
  {
    invariant: 'no-lost-updates',
    title: 'a list is loaded and saved whole',
    build: (faulty) => ({
      world: notebook,
      tools: tool('add_todo', z.object({ text: z.string() }), async ({ text }, notes) => {
        const loaded = notes.get('todos') ?? [];
        await tick();
        notes.set('todos', [...(faulty ? loaded : (notes.get('todos') ?? [])), { id: randomUUID(), text }]);
        return content('Added.');
      }),
    }),
  },
  {
    invariant: 'releases-resources',
    title: 'an early return skips the release',
    build: (faulty) => ({
      world: bank,
      tools: tool('get_statement', z.object({ accountId: z.int() }), ({ accountId }, { db, own }) => {
        db.open++;
        const account = byId(own('accounts'), accountId);
        if (account || !faulty) db.open--;
        return account ?? { error: 'No such account.' };
      }),
    }),
  },
  {
    invariant: 'releases-resources',
    title: 'a connection is opened for each call, where one would do',
    build: (faulty) => ({
      world: shop,
      tools: tool('count_products', z.object({}), (_, { db, products }) => {
        if (faulty || db.open === 0) db.open++;
        return `${products.length} products.`;
      }),
    }),
  },
];
