import { ToolError } from './tool-error.js';

interface Extras {
  signal: AbortSignal;
}

/** Throws `TIMEOUT` after `limitMs`, and aborts the signal that the handler gets in its third argument. */
export function withTimeout<Args, Context, Result>(
  run: (args: Args, context: Context, extras: Extras) => Result,
  limitMs: number,
): (args: Args, context?: Context, extras?: Partial<Extras>) => Promise<Awaited<Result>> {
  if (!(limitMs > 0 && limitMs < 2 ** 31))
    throw new RangeError('withTimeout: the limit must be a number of milliseconds above 0.');
  return async (args, context, outer): Promise<Awaited<Result>> => {
    const controller = new AbortController();
    const signal = outer?.signal ? AbortSignal.any([outer.signal, controller.signal]) : controller.signal;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        const error = new ToolError('TIMEOUT', `The tool gave no answer within ${limitMs} ms.`, true);
        reject(error);
        controller.abort(error);
      }, limitMs);
    });
    try {
      return await Promise.race([late, run(args, context as Context, { signal })]);
    } finally {
      clearTimeout(timer);
    }
  };
}
