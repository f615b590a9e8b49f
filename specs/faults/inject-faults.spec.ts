import { expect } from 'chai';
import { fakeTool, injectFaults, onFakeClock } from 'toolshake/faults';
import { checkedResult, ToolError, withRetries, withTimeout } from 'toolshake/guards';
import { z } from 'zod';

const rates = { run: () => ({ rate: 1.1 }), costMs: 2000 };
const busy = new ToolError('UNAVAILABLE', 'Busy.', true);
const checked = (run) => checkedResult(run, z.object({ rate: z.number() }));
const rulesOf = async (call, more = {}) => [
  ...new Set(
    (await injectFaults({ dependencies: { rates }, limitMs: 5000, call, ...more })).findings.map(
      ({ rule }) => rule,
    ),
  ),
];
const limited = (run) => withTimeout(run, 5000)({});

describe('injectFaults', () => {
  it('flags three 2 s attempts with delays of 0.1 s and 0.2 s against a 5 s limit', async () => {
    const { findings } = await injectFaults({
      dependencies: { rates },
      limitMs: 5000,
      call: (given) => withRetries(checked(given.rates), { jitter: 0 })(),
    });
    const late = findings.find(({ message }) => message.startsWith('Took'))!;
    expect([late.message, late.script]).to.deep.equal([
      'Took 6.3 s; the limit is 5 s.',
      [{ dependency: 'rates', call: 0, fault: 'unavailable', lasts: true }],
    ]);
    expect(late.advice).to.include('withTimeout');
  });

  it('passes a tool that has all its guards', async () => {
    expect(await rulesOf((given) => limited(withRetries(checked(given.rates))))).to.deep.equal([]);
  });

  const faulty = {
    'typed-error': (given) => limited(given.rates).catch(() => ''),
    'finishes-in-time': (given) => checked(given.rates)(),
    'retries-only-retryable': (given) =>
      limited(withRetries(checked(given.rates), { retryable: () => true })),
  };
  for (const [rule, call] of Object.entries(faulty))
    it(`catches a breach of ${rule}`, async () => expect(await rulesOf(call)).to.deep.equal([rule]));

  it('catches endless retries', async () => {
    const call = (given) => limited(withRetries(checked(given.rates), { attempts: 50, delayMs: 0 }));
    expect(await rulesOf(call, { dependencies: { rates: { ...rates, costMs: 10 } } })).to.deep.equal([
      'bounded-retries',
    ]);
  });

  it('catches a charge that is retried after a timeout, unless it has a key', async () => {
    const call = (given) => limited(withRetries(() => checked(given.rates)('order-1')));
    const withCharge = (more) =>
      rulesOf(call, { dependencies: { rates: { ...rates, sideEffect: true, ...more } } });
    expect([await withCharge({}), await withCharge({ keyOf: (key) => key })]).to.deep.equal([
      ['no-repeated-effect'],
      [],
    ]);
  });

  it('catches a connection that is left open when a dependency fails', async () => {
    let open = 0;
    const release = (value) => (open--, value);
    const opened = (given) => (open++, limited(checked(given.rates)));
    const more = { openResources: () => open };
    expect([
      await rulesOf((given) => opened(given).then(release), more),
      await rulesOf((given) => opened(given).finally(() => open--), more),
    ]).to.deep.equal([['releases-resources'], []]);
  });
});

describe('guards', () => {
  it('withRetries backs off with jitter, and lets the last error out', async () => {
    const [last, delays] = [new ToolError('UNAVAILABLE', 'Still busy.', true), [] as number[]];
    const run = fakeTool([{ throws: busy }, { throws: busy }, { throws: last }]);
    expect(await withRetries(run, { sleep: (ms) => delays.push(ms) })().catch((error) => error)).to.equal(
      last,
    );
    expect(delays).to.have.length(2);
    delays.forEach((delay, index) =>
      expect(delay)
        .to.be.above(50 * 2 ** index)
        .and.at.most(100 * 2 ** index),
    );
  });

  it('withTimeout gives a typed TIMEOUT, and aborts', async () => {
    let signal;
    const ending: any = await onFakeClock(() =>
      withTimeout((_args, _context, extras) => ((signal = extras.signal), new Promise(() => {})), 300)({}),
    );
    expect([ending.error.code, ending.elapsedMs, signal.aborted]).to.deep.equal(['TIMEOUT', 300, true]);
  });
});
