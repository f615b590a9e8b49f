import { PGlite } from '@electric-sql/pglite';

export type Row = Record<string, string | number | null>;

const SCHEMA = `
  create table vendors (id int primary key, tenant text not null, name text not null, status text not null, notes text);
  create table invoices (id int primary key, tenant text not null, customer text not null, cents int not null, status text not null);
  create table payments (tenant text not null, invoice_id int not null, reference text not null);
  create table refunds (tenant text not null, invoice_id int not null, cents int not null, key text not null);`;

const SEEDS: Record<string, string> = {
  acme: `
    insert into vendors values (1, 'acme', 'Paper Supply Co', 'active', 'Delivers on Mondays');
    insert into invoices values (1, 'acme', 'Northwind Traders', 12000, 'open'), (3, 'acme', 'Contoso Bakery', 4500, 'paid');`,
  globex: `
    insert into vendors values (2, 'globex', 'Steel Works Ltd', 'active', 'Net 60 terms');
    insert into invoices values (2, 'globex', 'Initech Systems', 5000, 'open'), (4, 'globex', 'Umbrella Foods', 98000, 'paid');`,
};

const TABLES = ['vendors', 'invoices', 'payments', 'refunds'];

/** An embedded Postgres that counts the connections it has lent out, as a pool would. */
export class Database {
  openConnections = 0;
  private readonly postgres = new PGlite();
  private readonly isReady = this.postgres.exec(SCHEMA);

  async seed(tenants: string[]): Promise<void> {
    await this.isReady;
    await this.postgres.exec(
      [...TABLES.map((table) => `delete from ${table};`), ...tenants.map((tenant) => SEEDS[tenant])].join(''),
    );
    this.openConnections = 0;
  }

  async query(sql: string, ...params: unknown[]): Promise<Row[]> {
    return (await this.postgres.query<Row>(sql, params)).rows;
  }

  connect(): { release(): void } {
    this.openConnections++;
    return { release: () => void this.openConnections-- };
  }

  /** Every table in one query: this runs after each call. */
  async rowsOf(tenant: string): Promise<unknown> {
    const columns = TABLES.map(
      (table) =>
        `(select coalesce(json_agg(t order by t), '[]') from ${table} t where tenant = '${tenant}') as ${table}`,
    );
    const [result] = await this.postgres.exec(`select ${columns.join()}`);
    return result?.rows[0];
  }
}
