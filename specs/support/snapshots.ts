import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { ROOT } from './processes.js';

/** Run with UPDATE_SNAPSHOTS=1 to accept new output. */
export function expectSnapshot(name: string, output: string) {
  const path = join(ROOT, 'specs/cli/snapshots', name);
  const text = output.replace(/((?:toolshake|node|zod|fast-check)(?: |" value="))\d+\.\d+\.\d+/g, '$1x.y.z');
  if (process.env.UPDATE_SNAPSHOTS) writeFileSync(path, text);
  expect(text).to.equal(readFileSync(path, 'utf8'));
}
