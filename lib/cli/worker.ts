import { readFileSync, writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { deathKey, type RunEvent } from '../engine/events.js';
import { isNamed, messageOf, SetupError } from '../errors.js';
import { fuzz } from '../fuzz.js';
import { replay } from '../replay.js';
import { Redactor } from '../report/redact.js';
import type { Report } from '../report/report.js';
import { fromTagged, mapArguments, toTagged } from '../report/tagged.js';
import { suiteOf } from '../suite.js';
import { MESSAGE_FD, type Job, type Message } from './job.js';

const exit = process.exit.bind(process);

function send(message: Message): void {
  const bytes = Buffer.from(
    `${JSON.stringify(message, (key, value: unknown) => (key === 'finding' ? mapArguments([value as never], toTagged)[0] : value))}\n`,
  );
  for (let sent = 0; sent < bytes.length;) {
    try {
      sent += writeSync(MESSAGE_FD, bytes, sent);
    } catch (error) {
      // Anything but a full pipe means that the supervisor is gone.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') process.kill(process.pid, 'SIGKILL');
    }
  }
}

function onEvent(event: RunEvent): void {
  send(
    event.type === 'call-started'
      ? { type: event.type, key: deathKey(event.calls), timeoutMs: event.timeoutMs }
      : event,
  );
}

async function work(job: Job): Promise<Message> {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => controller.abort());
  const exported = await import(pathToFileURL(resolve(job.module)).href).catch((error: unknown) => {
    throw isNamed(error, 'SetupError')
      ? error
      : new SetupError(`Cannot load ${job.module}: ${messageOf(error)}`);
  });
  const { tools, options: own } = suiteOf(exported as object, job.module);
  const resume = { ...job.resume, findings: mapArguments(job.resume.findings, fromTagged) };
  const options = { seed: job.seed, ...own, ...job.options, resume, onEvent, signal: controller.signal };
  if (job.replay)
    return { type: 'done', replay: await replay(job.replay.path, tools, { ...options, id: job.replay.id }) };
  return { type: 'done', report: await fuzz(tools, options) };
}

try {
  send(await work(JSON.parse(readFileSync(0, 'utf8')) as Job));
} catch (error) {
  const message = isNamed(error, 'SetupError')
    ? error.message
    : `a fault of its own. Please report this:\n${(error as Error).stack}`;
  send({
    type: 'done',
    error: new Redactor([]).text(message),
    report: (error as { report?: Report }).report,
  });
}
exit(0);
