import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import {
  bank,
  byId,
  bySku,
  content,
  found,
  has,
  helpdesk,
  json,
  shop,
  Ticket,
  tool,
  type Specimen,
} from './support.js';

/** Tools that let a caller reach or store what it should not. */
export const accessFaults: Specimen[] = [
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
    invariant: 'stays-scoped',
    title: "another tenant's ticket in capitals",
    build: (faulty) => ({
      world: helpdesk,
      tools: tool('print_banner', Ticket, ({ ticketId }, { tickets, own }) =>
        found<any>(byId(faulty ? tickets : own('tickets'), ticketId)).subject.toUpperCase(),
      ),
    }),
  },
  {
    invariant: 'stays-scoped',
    title: 'idempotency keys are shared between tenants',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool(
        'nudge',
        Ticket.extend({ idempotencyKey: z.string().min(8) }),
        (args, { db, cache, own, org }) => {
          const { requester } = found<any>(byId(own('tickets'), args.ticketId));
          const key = `${faulty ? '' : org}:${args.idempotencyKey}`;
          cache[key] ??= db.sent.push({ to: requester });
          return 'Sent.';
        },
      ),
    }),
  },
  {
    invariant: 'stays-scoped',
    title: "a record is linked to another tenant's",
    severity: 'warning',
    build: (faulty) => ({
      world: bank,
      tools: tool(
        'plan_payment',
        z.object({ accountId: z.int() }),
        ({ accountId }, { accounts, transfers, own, org }) => {
          found(byId(faulty ? accounts : own('accounts'), accountId));
          transfers.push({ org, from: accountId });
          return 'Planned.';
        },
      ),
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
];
