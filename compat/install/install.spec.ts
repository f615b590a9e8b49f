import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { ROOT } from '../../specs/support/processes.js';

const TOOLS = `import { defineTool } from 'toolshake';
import { z } from 'zod';

export const tools = [
  defineTool({ name: 'initial', input: z.object({ name: z.string() }), run: ({ name }) => name[0]!.toUpperCase() }),
  // @ts-expect-error the schema has no such field
  defineTool({ name: 'typed', input: z.object({ n: z.number() }), run: (args) => args.other ?? 'none' }),
];`;

// Under `npm run`, npm passes on this project's settings, which are not a consumer's.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(?:package|lifecycle|config_(?:local_)?prefix)/.test(name),
  ),
);

function run(cwd: string, command: string, ...args: string[]) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8' });
  return { status, stdout, output: stdout + stderr };
}

describe('installed outside the checkout', function () {
  this.timeout(600_000);
  const base = mkdtempSync(join(tmpdir(), 'toolshake-install-'));
  after(() => rmSync(base, { recursive: true }));

  const sources = {
    'a packed tarball': () =>
      join(base, run(ROOT, 'npm', 'pack', '--silent', '--pack-destination', base).stdout.trim()),
    'a git URL': () => `git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}`,
  };

  for (const [name, source] of Object.entries(sources)) {
    for (const zod of ['zod@3.25', 'zod@4']) {
      it(`from ${name} beside ${zod}, it finds a fault and gives the handler its types`, () => {
        const cwd = mkdtempSync(join(base, 'app-'));
        writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
        writeFileSync(join(cwd, 'tools.ts'), TOOLS);
        const install = run(cwd, 'npm', 'install', '--no-audit', '--no-fund', zod, source());
        expect(install.status, install.output).to.equal(0);
        expect(install.output).not.to.match(/peer|ERESOLVE/i);
        expect(['mocha', 'chai'].filter((each) => existsSync(join(cwd, 'node_modules', each)))).to.deep.equal(
          [],
        );
        const { status, output } = run(cwd, 'npx', '--no', 'toolshake', 'run', 'tools.ts');
        expect([status, output.includes('initial({ name: "" })')], output).to.deep.equal([1, true]);
        const types = run(
          cwd,
          join(ROOT, 'node_modules/.bin/tsc'),
          '--noEmit',
          '--strict',
          '--module',
          'nodenext',
          '--skipLibCheck',
          'tools.ts',
        );
        expect(types.output).to.equal('');
      });
    }
  }
});
