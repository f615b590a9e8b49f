import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import {
  bank,
  byId,
  bySku,
  content,
  found,
  helpdesk,
  notebook,
  shop,
  tick,
  Ticket,
  tool,
  type Specimen,
} from './support.js';

const Transfer = z.object({ from: z.int(), to: z.int(), amount: z.int().min(1) });

/** Faults that show in the state, or only across calls. */
export const stateFaults: Specimen[] = [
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
    invariant: 'idempotent',
    title: 'the key is claimed too late to stop a second mail',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool(
        'send_digest',
        z.object({ idempotencyKey: z.string().min(1) }),
        async (args, { db, cache, org }) => {
          const key = `${org}:${args.idempotencyKey}`;
          if (cache[key]) return 'Sent.';
          cache[key] = !faulty;
          await tick();
          cache[key] = db.sent.push({ subject: 'Digest' }) > 0;
          return 'Sent.';
        },
      ),
    }),
  },
  {
    invariant: 'never-matches-everything',
    title: 'an empty list of ids selects every record',
    build: (faulty) => ({
      world: helpdesk,
      tools: tool('archive_tickets', z.object({ ids: z.array(z.uuid()) }), ({ ids }, { own }) => {
        const chosen = own('tickets').filter(({ id }) => ids.includes(id) || (faulty && ids.length === 0));
        for (const ticket of chosen) ticket.status = 'archived';
        return { archived: chosen.length };
      }),
    }),
  },
  {
    invariant: 'no-lost-updates',
    title: 'two requests book one slot',
    build: (faulty) => ({
      world: shop,
      tools: tool(
        'book_tasting',
        z.object({ hour: z.int().min(9).max(17), idempotencyKey: z.uuid() }),
        async ({ hour, idempotencyKey: key }, { orders }) => {
          const isTaken = () => orders.some((order) => order.hour === hour && order.key !== key);
          const wasTaken = isTaken();
          await tick();
          if (faulty ? wasTaken : isTaken()) throw new Error('That hour is taken.');
          if (!orders.some((order) => order.key === key)) orders.push({ hour, key });
          return 'Booked.';
        },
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
    title: 'the balance is checked before a wait, and overdrawn after it',
    build: (faulty) => ({
      world: bank,
      tools: tool(
        'pay_out',
        z.object({ accountId: z.int(), cents: z.int().min(1) }),
        async ({ accountId, cents }, { own }) => {
          const account = found<any>(byId(own('accounts'), accountId));
          const seen = account.balance;
          await tick();
          if ((faulty ? seen : account.balance) < cents) throw new Error('Insufficient funds');
          return { balance: (account.balance -= cents) };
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
