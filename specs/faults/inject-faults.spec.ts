import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { expect } from 'chai';
import { injectFaults, onFakeClock } from 'toolshake/faults';
import { checkedResult, withRetries, withTimeout } from 'toolshake/guards';
import { z } from 'zod';

const rates = { run: () => ({ rate: 1.1 }), costMs: 2000 };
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

  it('catches a malformed value that is passed on, and null for a failure', async () => {
    const messagesOf = async (call) =>
      (await injectFaults({ dependencies: { rates }, limitMs: 5000, call })).findings
        .map(({ message }) => message)
        .join();
    const using = (format) => (given) => limited(async () => format((await given.rates())?.rate));
    expect(await messagesOf(using((rate) => ({ total: rate * 2 })))).to.include(
      'bad value as its result: { total: NaN }',
    );
    expect(await messagesOf(using((rate) => `Rate is ${rate}`))).to.include('"Rate is null"');
    expect(await messagesOf((given) => limited(checked(given.rates)).catch(() => null))).to.include(
      'Answered null',
    );
  });

  it('passes a fallback value, and a code in the structured content of an MCP error', async () => {
    const asMcp = ({ code, message }) => ({
      isError: true,
      content: [{ type: 'text', text: message }],
      structuredContent: { code },
    });
    for (const recover of [() => ({ rate: 1 }), asMcp])
      expect(await rulesOf((given) => limited(checked(given.rates)).catch(recover))).to.deep.equal([]);
  });
});

describe('onFakeClock', () => {
  it('runs the timers of node:timers/promises and AbortSignal.timeout, and then puts them back', async () => {
    const real = [pause, AbortSignal.timeout];
    const ending = await onFakeClock(async () => {
      await pause(60_000);
      const signal = AbortSignal.timeout(30_000);
      await once(signal, 'abort');
      return signal.reason.name;
    });
    expect(ending).to.deep.equal({ status: 'returned', value: 'TimeoutError', elapsedMs: 90_000 });
    expect([pause, AbortSignal.timeout]).to.deep.equal(real);
  });
});
