import { existsSync } from 'node:fs';
import { distinct } from '../../arbitraries/values.js';
import { readFindings, writeFindings } from './files.js';
import { failsRun, FORMAT_VERSION, type Finding, type KnownFailure, type Report } from './report.js';

const BASELINE_REASON = 'listed in the baseline';

export function readBaseline(path: string): KnownFailure[] {
  return readFindings(path).findings.map(({ id, known = BASELINE_REASON, calls }) => ({
    id,
    reason: known,
    calls,
  }));
}

/** Drops the stale entries and adds the failing findings. Entries for tools outside this run stay. */
export function updateBaseline(path: string, report: Report): number {
  const file = existsSync(path) ? readFindings(path) : ({ version: FORMAT_VERSION, findings: [] } as const);
  const kept = file.findings.filter(({ id }) => !report.stale?.some((entry) => entry.id === id));
  const added = report.findings
    .filter((finding) => failsRun(finding, report.failOn))
    .map((finding) => ({ ...finding, known: BASELINE_REASON }));
  const findings = distinct([...kept, ...added], ({ id }) => id).toSorted((a, b) => a.id.localeCompare(b.id));
  writeFindings(path, { ...file, findings });
  return findings.length;
}

export const readSaved = (path: string): Finding[] => (existsSync(path) ? readFindings(path).findings : []);

/** A mended fault's case stays in the file: it guards against the fault's return. */
export function addToSaved(path: string, findings: Finding[]): void {
  const saved = readSaved(path);
  const fresh = findings.filter(
    ({ id, flaky, calls }) => !flaky && calls.length > 0 && !saved.some((each) => each.id === id),
  );
  if (fresh.length > 0) writeFindings(path, { version: FORMAT_VERSION, findings: [...saved, ...fresh] });
}
