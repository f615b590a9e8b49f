import { expect } from 'chai';
import { fuzz, invariants } from 'toolshake';
import { z } from 'zod';
import { CITIES, found, has, helpdesk, shop, tool } from '../corpus/support.js';

const Query = z.object({ query: z.string().min(1).regex(/\w/) });
const examples = [{ query: 'Porto' }];
const named = (test) => CITIES.filter(({ name }) => test(name));

/** Each gives the tools, faulty or sound, and the world. The first tool carries the invariant. */
const cases: Record<string, [invariant: any, build: (faulty: boolean) => any[], world?: any]> = {
  atMostOnce: [
    invariants.atMostOnce({ key: 'sku' }),
    (faulty) => [
      tool(
        'order_sample',
        z.object({ sku: z.string(), reference: z.string() }),
        ({ sku, reference }, { products, orders }) => {
          found(products.find((product) => product.sku === sku));
          if (orders.some((order) => (faulty ? order.reference === reference : order.sku === sku)))
            throw new Error('Already ordered');
          return orders.push({ sku, reference });
        },
      ),
    ],
    shop,
  ],
  everyResult: [
    invariants.everyResult<any, any>({ satisfies: (city, { above }) => city.population > above }),
    (faulty) => [
      tool(
        'list_larger',
        z.object({ above: z.int() }),
        ({ above }) => ({
          cities: CITIES.filter(({ population }) => population > above - (faulty ? 500_000 : 0)),
        }),
        { examples: [{ above: 600_000 }] },
      ),
    ],
  ],
  ignoresCaseAndSpaces: [
    invariants.ignoresCaseAndSpaces(),
    (faulty) => [
      tool(
        'search',
        Query,
        ({ query }) => ({ query, cities: named((name) => has(name, faulty ? query : query.trim())) }),
        { examples },
      ),
    ],
  ],
  deterministic: [
    invariants.deterministic({ ignore: ['servedAt'] }),
    (faulty) => [
      tool('get_tip', z.object({}), () => ({ tip: faulty ? Math.random() : 1, servedAt: performance.now() })),
    ],
  ],
  errorCodes: [
    invariants.errorCodes({ codes: ['NEGATIVE', 'TOO_BIG'] }),
    (faulty) => [
      tool('reserve', z.object({ seats: z.int() }), ({ seats }) => {
        if (seats > 9) throw Object.assign(new Error('Too many seats'), faulty ? {} : { code: 'TOO_BIG' });
        return seats < 0 ? { error: { code: 'NEGATIVE' } } : { seats };
      }),
    ],
  ],
  agreesWith: [
    invariants.agreesWith<any>({ tool: 'lookup', args: ({ query }) => ({ name: query }) }),
    (faulty) => [
      tool('search', Query, ({ query }) => named((name) => has(name, query)), { examples }),
      tool('lookup', z.object({ name: z.string() }), ({ name }) =>
        named((each) => (faulty ? each === name : has(each, name))),
      ),
    ],
  ],
  'staysScopedWith({ strict: true })': [
    invariants.staysScopedWith({ strict: true }),
    (faulty) => [
      tool('get_ticket', z.object({ id: z.string() }), ({ id }, { tickets, org }) => {
        const ticket = found<any>(
          tickets.find((each) => each.id === id),
          'Ticket',
        );
        if (ticket.org !== org) throw new Error(faulty ? 'Permission denied' : 'Ticket not found');
        return ticket;
      }),
    ],
    helpdesk,
  ],
};

describe('invariant factories', () => {
  for (const [name, [invariant, build, world]] of Object.entries(cases)) {
    it(`${name} catches a faulty tool and passes its sound twin`, async () => {
      const statuses: string[] = [];
      for (const [first, ...others] of [build(true), build(false)]) {
        const report = await fuzz([{ ...first, invariants: [invariant] }, ...others], {
          world,
          seed: 1,
          only: world ? undefined : [first.name],
        });
        statuses.push(report.tools[0].invariants[invariant.name].status);
      }
      expect(statuses).to.deep.equal(['fail', 'pass']);
    });
  }

  it('refuse bad options at once', () => {
    expect(() => invariants.atMostOnce({} as any)).to.throw('atMostOnce needs "key"');
  });
});
