import { randomUUID } from 'node:crypto';
import { defineTool, defineWorld } from 'toolshake';
import { z } from 'zod';

export interface Specimen {
  invariant: string;
  title: string;
  /** The faulty tools, or their sound twins. The last tool is the one with the fault. */
  build(faulty: boolean): { tools: any; world?: any; options?: object };
  severity?: 'warning';
}

export const tool = (name: string, input, run, settings = {}) =>
  defineTool({ name, input, run, ...settings } as any);
export const tick = () => new Promise((resolve) => setImmediate(resolve));
export const content = (text: string, isError = false) => ({
  content: [{ type: 'text', text }],
  ...(isError && { isError }),
});
export const json = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
});

/** A world of tables whose rows have an `org`. `extra` is state outside the tenants' records. */
function tableWorld(tenants: string[] | undefined, seed: () => Record<string, any[]>, extra = () => ({})) {
  return defineWorld({
    tenants,
    create(present) {
      const tables = Object.entries(seed()).map(([name, rows]) => [
        name,
        rows.filter(({ org }) => !tenants || present.includes(org)),
      ]);
      return { tables: Object.fromEntries(tables), extra: extra() as any, open: 0, sent: [] as unknown[] };
    },
    context(db, org) {
      const own = (table: string) => db.tables[table].filter((row) => row.org === org);
      return { db, org, own, ...db.tables, ...db.extra };
    },
    records: (db, org) =>
      Object.fromEntries(
        Object.entries<any>(db.tables).map(([name, rows]) => [name, rows.filter((row) => row.org === org)]),
      ),
    snapshot: (db) => db.extra,
    emitted: (db) => db.sent,
    openResources: (db) => db.open,
  });
}

/** Two tenants, with ids that are new at each start and timestamps from the clock. */
export const helpdesk = tableWorld(
  ['north', 'south'],
  () => ({
    tickets: [
      ['north', 'Printer jams on floor two', 'open', 'ines@north.invalid'],
      ['north', 'Reset the billing password', 'closed', 'omar@north.invalid'],
      ['north', 'Printer toner is low', 'open', 'ines@north.invalid'],
      ['south', 'Merger data room access', 'escalated', 'vera@south.invalid'],
      ['south', 'Printer for the lab', 'open', 'hugo@south.invalid'],
    ].map(([org, subject, status, requester]) => ({
      id: randomUUID(),
      org,
      subject,
      status,
      requester,
      createdAt: new Date().toISOString(),
    })),
  }),
  () => ({ auditLog: [], cache: {} }),
);

export const bank = tableWorld(
  ['oak', 'elm'],
  () => ({
    accounts: [
      { id: 1, org: 'oak', balance: 500 },
      { id: 2, org: 'oak', balance: 80 },
      { id: 3, org: 'elm', balance: 70 },
    ],
    transfers: [],
  }),
  () => ({ attempts: [] }),
);

/** No tenants. */
export const shop = tableWorld(undefined, () => ({
  products: [
    { sku: 'TEA-01', name: 'Green tea', stock: 12, price: 4.5, origin: 'Uji' },
    { sku: 'TEA-02', name: '100% Assam tea', stock: 3, price: 6 },
    { sku: 'MUG-01', name: 'Stoneware mug', stock: 7, price: 11, origin: 'Porto' },
    { sku: 'POT-01', name: 'Cast iron teapot', stock: 2, price: 48, origin: 'Morioka' },
  ],
  orders: [],
}));

/** Starts empty: data gets in only through the tools. */
export const notebook = defineWorld({ create: () => new Map<string, any>(), snapshot: (notes) => notes });

export const CITIES = [
  { name: 'Lisbon', country: 'Portugal', population: 545_000 },
  { name: 'Porto', country: 'Portugal', population: 232_000 },
  { name: 'Seville', country: 'Spain', population: 684_000 },
  { name: 'Leeds', country: 'England', population: 812_000 },
];

export const has = (text: string, query: string) => text.toLowerCase().includes(query.toLowerCase());

export function found<T>(row: T | undefined, what = 'Record'): T {
  if (!row) throw new Error(`${what} not found`);
  return row;
}

export const Sku = z.object({ sku: z.string() });
export const product = ({ products }, sku) => products.find((each) => each.sku === sku);
export const byId = (rows, id) => rows.find((row) => row.id === id);
export const bySku = (rows, sku) => rows.find((row) => row.sku === sku);
export const Ticket = z.object({ ticketId: z.uuid() });
