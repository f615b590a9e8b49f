import { expect } from 'chai';
import { defineTool, fuzz } from 'toolshake';
import { fakeTool, onFakeClock, sleep } from 'toolshake/faults';
import { checkedResult, jsonSafe, ToolError, withRetries, withTimeout } from 'toolshake/guards';
import { z } from 'zod';

const busy = new ToolError('UNAVAILABLE', 'Busy.', true);
const Rate = z.object({ rate: z.number() });
const withAllGuards = (run) => withTimeout(withRetries(checkedResult(jsonSafe(run), Rate)), 1000);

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

  it('withRetries starts no attempt after an outer timeout', async () => {
    const run = fakeTool([{ throws: busy }]);
    await onFakeClock(async () => {
      await withTimeout(withRetries(run, { jitter: 0 }), 150)({}).catch(() => {});
      await sleep(10_000);
    });
    expect(run.calls).to.have.length(2);
  });

  it('withTimeout leaves alone a third argument that is data', async () => {
    const echo = withTimeout(
      (from: string, to: string, third: unknown, fourth: number) => [from, to, third, fourth],
      1000,
    );
    for (const third of [25, { cents: 25 }])
      expect(await echo('EUR', 'USD', third, 4)).to.deep.equal(['EUR', 'USD', third, 4]);
  });

  it('draw no finding themselves', async () => {
    const run = withAllGuards(({ from }) => ({ rate: from.length }));
    const tool = defineTool({ name: 'get_rate', input: z.object({ from: z.string() }), run });
    expect((await fuzz([tool], { seed: 1, runs: 5 })).findings).to.deep.equal([]);
  });

  describe('around a streaming handler', () => {
    async function play(run) {
      const seen: unknown[] = [];
      const { error }: any = await onFakeClock(async () => {
        for await (const value of withAllGuards(run)({}) as any) seen.push(value);
      });
      return [seen, error?.code];
    }
    const ending = (last) =>
      async function* () {
        yield 'working';
        yield await last();
      };

    it('pass its values on', async () =>
      expect(await play(ending(() => ({ rate: 1 })))).to.deep.equal([['working', { rate: 1 }], undefined]));

    it('stop a value that JSON loses, a malformed last value and a hang', async () => {
      expect(await play(ending(() => new Set()))).to.deep.equal([['working'], 'BAD_RESULT']);
      expect(await play(ending(() => ({})))).to.deep.equal([['working', {}], 'BAD_RESULT']);
      expect(await play(ending(fakeTool([{ hangs: true }])))).to.deep.equal([['working'], 'TIMEOUT']);
    });

    it('start it again after a retryable error', async () => {
      const flaky = fakeTool([{ throws: busy }, { returns: { rate: 1 } }]);
      expect(await play(ending(flaky))).to.deep.equal([['working', 'working', { rate: 1 }], undefined]);
    });
  });
});
