import { defineWorld } from 'toolshake';
import { Database } from './database.js';

export interface Session {
  db: Database;
  tenant: string;
}

// Starting Postgres takes seconds and reseeding it milliseconds, so all runs in a process share one.
let shared: Database | undefined;

export const world = defineWorld({
  tenants: ['acme', 'globex'],
  async create(tenants) {
    await (shared ??= new Database()).seed(tenants);
    return shared;
  },
  reset: (db, tenants) => db.seed(tenants),
  context: (db, tenant): Session => ({ db, tenant }),
  records: (db, tenant) => db.rowsOf(tenant),
  openResources: (db) => db.openConnections,
});
