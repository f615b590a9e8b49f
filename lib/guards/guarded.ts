/** What a guard answers with: a promise, or a stream where the handler is an async generator. */
export type Answer<Result> = 0 extends 1 & Result
  ? Promise<Result>
  : [Result] extends [never]
    ? Promise<never>
    : [Result] extends [AsyncIterable<infer Item>]
      ? AsyncGenerator<Item>
      : Promise<Awaited<Result>>;

export type Guarded<Args extends unknown[], Result> = (...args: Args) => Answer<Result>;

/** How a guard treats each of the two kinds of handler. */
export interface Guard {
  promise(pending: Promise<unknown>): Promise<unknown>;
  stream(items: AsyncIterable<unknown>): AsyncGenerator;
}

const SIGNAL_KEYS = ['signal', 'abortSignal'];

function isStream(value: unknown): value is AsyncIterable<unknown> {
  const { then, [Symbol.asyncIterator]: iterate } = Object(value) as Record<PropertyKey, unknown>;
  return typeof iterate === 'function' && typeof then !== 'function';
}

/** The handler starts at once, because SDKs tell a streaming tool by what its call returns. */
export function guard<Result>(start: () => Result, { promise, stream }: Guard): Answer<Result> {
  let started: unknown;
  try {
    started = start();
    if (isStream(started)) return stream(started) as Answer<Result>;
  } catch (error) {
    started = Promise.reject(error);
  }
  return promise(Promise.resolve(started)) as Answer<Result>;
}

/** Passes a stream on with `each` applied to every step of it, the closing one included. */
export async function* relay(
  items: AsyncIterable<unknown>,
  each: (step: Promise<IteratorResult<unknown>>) => Promise<IteratorResult<unknown>>,
): AsyncGenerator {
  const iterator = items[Symbol.asyncIterator]();
  try {
    for (;;) {
      const { done, value } = await each(iterator.next());
      if (done) return value;
      yield value;
    }
  } finally {
    // Not awaited: a generator that hangs would never get to its end.
    iterator.return?.().catch(() => {});
  }
}

/** The abort signals among a handler's arguments, wherever its SDK or an outer guard put them. */
export function signalsIn(args: unknown[]): AbortSignal[] {
  return args
    .flatMap((arg) => [
      arg,
      ...SIGNAL_KEYS.filter((key) => key in Object(arg)).map((key) => Object(arg)[key]),
    ])
    .filter((each) => each instanceof AbortSignal);
}
