import { existsSync } from 'node:fs';
import type { RunEvent } from '../engine/events.js';
import { messageOf } from '../errors.js';
import type { Replay } from '../replay.js';
import { writeAtomically, writeFindings } from '../report/files.js';
import { formatMarkdown } from '../report/markdown.js';
import { visible } from '../report/print-value.js';
import type { Finding, Report } from '../report/report.js';
import { formatFinding, formatReport, type TextOptions } from '../report/text.js';
import type { Flags } from './flags.js';
import type { Message } from './job.js';

const LAST_RUN = '.toolshake/last-run.json';

function terminal(): TextOptions {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const colour =
    !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : process.stdout.isTTY === true && TERM !== 'dumb');
  return { colour, width: Math.min(process.stdout.columns || 80, 100) };
}

/** One line that is rewritten in place. It shows only on a terminal, and never in CI. */
export class Progress {
  private readonly isShown = process.stderr.isTTY && !process.env.CI && process.env.TERM !== 'dumb';
  private tools: string[] = [];
  private current = '';
  private readonly found = new Set<string>();

  readonly update = (event: RunEvent | Message): void => {
    if (event.type === 'run-started') this.tools = event.tools;
    else if (event.type === 'tool-started') this.current = event.tool;
    else if (event.type === 'finding') this.found.add(event.finding.id);
    else return;
    const line = `${this.tools.indexOf(this.current) + 1}/${this.tools.length} ${visible(this.current)} · ${this.found.size} found`;
    this.show(line.slice(0, (process.stderr.columns || 80) - 1));
  };

  show(line = ''): void {
    if (this.isShown) process.stderr.write(`\r\u001b[2K${line}`);
  }
}

const quoted = (word: string): string =>
  /^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Prints the report, and writes it in each format that was asked for. */
export async function publish(report: Report, flags: Flags): Promise<void> {
  const path = flags.json !== undefined && !flags.json.startsWith('/dev/') ? flags.json : LAST_RUN;
  const secrets =
    report.source?.type === 'mcp'
      ? report.source.needs.map((flag) => ` ${flag}${flag.startsWith('--env') ? '=' : ':'}…`).join('')
      : '';
  const replayHint = ({ id }: Finding): string =>
    `Replay: npx toolshake replay ${quoted(path)} --id ${id}${secrets}`;
  process.stdout.write(formatReport(report, { ...terminal(), replayHint }));
  try {
    writeFindings(LAST_RUN, report);
    if (!existsSync('.toolshake/.gitignore')) writeAtomically('.toolshake/.gitignore', '*\n');
  } catch (error) {
    // A read-only checkout is no reason to fail.
    console.error(`toolshake: ${messageOf(error)}`);
  }
  if (flags.json !== undefined) writeFindings(flags.json, report);
  if (flags.markdown !== undefined) writeAtomically(flags.markdown, formatMarkdown(report, { replayHint }));
  if (flags.junit !== undefined)
    writeAtomically(flags.junit, (await import('../report/junit.js')).formatJunit(report, { replayHint }));
}

export function printReplay({ results }: Replay): void {
  for (const { id, tool, invariant, status, message, finding } of results) {
    const line = `${status.replaceAll('-', ' ').padEnd(13)}  ${id}  ${tool ?? 'the server'} · ${invariant}${status === 'could-not-run' ? `: ${message}` : ''}`;
    console.log(visible(line) + (finding ? `\n\n${formatFinding(finding, terminal())}\n` : ''));
  }
  if (results.length === 0) console.log('The report has no findings to replay.');
}
