import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { CLI, fixture, node, ROOT } from './support/processes.js';

async function packagesLoadedBy(...args: string[]) {
  const { status, stderr } = await node(['--import', fixture('list-imports.js'), ...args]);
  expect(status, stderr).to.equal(0);
  return [...new Set(stderr.match(/(?<=node_modules\/)(?:@[^/]+\/)?[^/]+/g))];
}
const importing = (entry) => ['--input-type=module', '-e', `import '${entry}'`];

describe('the package', () => {
  it('loads only the argument parser for --help', async () => {
    expect(await packagesLoadedBy(CLI, '--help')).to.deep.equal(['commander']);
  });

  it('loads no other package for the guards, which run in production', async () => {
    expect(await packagesLoadedBy(...importing('toolshake/guards'))).to.deep.equal([]);
  });

  it('loads no SDK for its main entry', async () => {
    const loaded = await packagesLoadedBy(...importing('toolshake'));
    expect(loaded).to.include('fast-check');
    expect(loaded.filter((name) => /modelcontextprotocol|^ai$|^zod$/.test(name))).to.deep.equal([]);
  });

  it('has types for every entry where TypeScript does not read `exports`', () => {
    const { exports, typesVersions } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    const entries = Object.keys(exports).flatMap((key) => /^\.\/([\w-]+)$/.exec(key)?.[1] ?? []);
    expect(Object.keys(typesVersions['*'])).to.have.members(entries);
    for (const [types] of Object.values<any>(typesVersions['*']))
      expect(existsSync(join(ROOT, types)), types).to.equal(true);
  });
});
