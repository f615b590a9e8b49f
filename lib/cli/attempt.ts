import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Death } from '../engine/events.js';
import type { Source } from '../report/report.js';
import { MESSAGE_FD, type Job, type Message } from './job.js';

export type ModuleSource = Source & { type: 'module' };

export interface Watch {
  signal: AbortSignal;
  verbose: boolean;
  /** The moment after which the worker is ended, as `performance.now()` counts. */
  deadline: number;
  onMessage(message: Message): void;
}

/** How a worker ended without finishing. `death` is set if a call was under way. */
export interface Loss {
  cause: string;
  death: Death | undefined;
}

/** On top of a call's own limit, which the worker enforces itself unless its thread is stuck. */
const CALL_GRACE_MS = 1000;
const SILENCE_MS = 90_000;
const STOP_GRACE_MS = 2000;

function nearestTsconfig(folder: string): string | undefined {
  const path = join(folder, 'tsconfig.json');
  return existsSync(path) ? path : dirname(folder) === folder ? undefined : nearestTsconfig(dirname(folder));
}

function nodeArguments({ imports = [], conditions = [] }: ModuleSource): string[] {
  const specifiers = [
    import.meta.resolve('tsx'),
    ...imports.map((name) => (existsSync(name) ? pathToFileURL(resolve(name)).href : name)),
  ];
  return [
    ...conditions.map((name) => `--conditions=${name}`),
    ...specifiers.map((name) => `--import=${name}`),
    fileURLToPath(new URL('worker.js', import.meta.url)),
  ];
}

function causeOf(code: number | null, signal: string | null, output: string): string {
  if (/heap out of memory|Allocation failed|invalid (?:array length|table size|size error)/i.test(output))
    return 'it ran out of memory';
  const error = output.split('\n').findLast((line) => /^\w*Error\b/.test(line));
  return (
    (signal ? `it was killed by ${signal}` : `it exited with status ${code}`) +
    (error ? ` (${error.slice(0, 300)})` : '')
  );
}

/** Runs one worker process to its end, and kills it if it freezes. */
export function attempt(source: ModuleSource, job: Job, watch: Watch): Promise<Loss> {
  const tsconfig = source.tsconfig ?? nearestTsconfig(dirname(resolve(source.path)));
  const env = { ...process.env, ...(tsconfig && { TSX_TSCONFIG_PATH: resolve(tsconfig) }) };
  const child = spawn(process.execPath, nodeArguments(source), {
    env,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  child.stdin.on('error', () => {}).end(JSON.stringify(job));
  let [output, heardAt, isFrozen, stopAt] = ['', performance.now(), false, watch.deadline];
  let call: (Message & { type: 'call-started' }) | undefined;

  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      output = (output + chunk).slice(-20_000);
      if (watch.verbose) process.stderr.write(chunk);
    });
  }
  createInterface({ input: child.stdio[MESSAGE_FD] as Readable }).on('line', (line) => {
    // A worker that is killed may leave half a line.
    const message = parsed(line);
    if (!message) return;
    heardAt = performance.now();
    if (message.type === 'call-started') call = message;
    else if (message.type === 'call-finished') call = undefined;
    else watch.onMessage(message);
  });
  const interrupt = (): void => {
    stopAt = performance.now();
    child.kill('SIGINT');
  };
  watch.signal.addEventListener('abort', interrupt);
  const watchdog = setInterval(() => {
    isFrozen = performance.now() - heardAt > (call ? call.timeoutMs + CALL_GRACE_MS : SILENCE_MS);
    if (isFrozen || performance.now() > stopAt + STOP_GRACE_MS) child.kill('SIGKILL');
  }, 100);

  return new Promise((done, reject) => {
    child.once('error', reject);
    // A process that a tool has started may keep the pipes open.
    child.once('exit', () =>
      setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), 1000).unref(),
    );
    child.once('close', (code, signal) => {
      clearInterval(watchdog);
      watch.signal.removeEventListener('abort', interrupt);
      const cause = isFrozen ? 'it froze' : causeOf(code, signal, output);
      const message = isFrozen
        ? 'it blocked the process, which was killed'
        : `the loss of the process: ${cause}`;
      done({ cause, death: call && { key: call.key, hung: isFrozen, message } });
    });
  });
}

function parsed(line: string): Message | undefined {
  try {
    return JSON.parse(line) as Message;
  } catch {
    return undefined;
  }
}
