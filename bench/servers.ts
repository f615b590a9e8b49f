// Usage: npm run bench:servers [-- <part of a server's name>]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Report } from 'toolshake';
import { printMachine, printTable } from './support.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** For each pinned server, the faults known to be in it: `tool invariant`. */
const KNOWN: Record<string, string[]> = {
  'memory-2026.8.31': ['search_nodes never-matches-everything', 'create_entities no-lost-updates'],
  'memory-2025.9.25': ['search_nodes never-crashes', 'create_entities rejects-invalid-input'],
  'memory-2025.11.25': ['read_graph matches-output-schema'],
  'filesystem-2026.8.31': ['edit_file no-lost-updates'],
  'filesystem-2025.11.25': ['directory_tree matches-output-schema', 'move_file failure-changes-nothing'],
  'filesystem-2025.8.21': ['read_file valid-definition'],
  'sequential-thinking-2026.8.31': ['sequentialthinking never-crashes'],
};

/** Only what the server needs in order to start. */
function startOf(server: string): string[] {
  const script = here(`servers/node_modules/${server}/dist/index.js`);
  if (server.startsWith('filesystem'))
    return ['--sandbox', here('servers/template'), '--', 'node', script, '{sandbox}'];
  const env = server.startsWith('memory')
    ? 'MEMORY_FILE_PATH={sandbox}/memory.jsonl'
    : 'DISABLE_THOUGHT_LOGGING=true';
  return ['--sandbox', '--env', env, '--', 'node', script];
}

function measure(server: string, known: string[]): Record<string, string | number> {
  const cwd = mkdtempSync(join(tmpdir(), 'toolshake-bench-'));
  const startedAt = performance.now();
  const { stdout, stderr } = spawnSync(
    'node',
    [here('../dist/lib/cli/main.js'), 'mcp', '--writes', '--seed', '1', ...startOf(server)],
    { cwd, encoding: 'utf8' },
  );
  const seconds = (performance.now() - startedAt) / 1000;
  if (process.env.VERBOSE) console.log(stdout, stderr);
  const { findings, tools } = JSON.parse(
    readFileSync(join(cwd, '.toolshake/last-run.json'), 'utf8'),
  ) as Report;
  rmSync(cwd, { recursive: true });
  const errors = findings
    .filter(({ severity }) => severity === 'error')
    .map(({ tool, invariant }) => `${tool} ${invariant}`);
  const family = server.replace(/-[\d.]+$/, '');
  const mended = Object.entries(KNOWN).flatMap(([name, faults]) =>
    server.includes('2026') && name.startsWith(`${family}-2025`) ? faults : [],
  );
  const [missed, returned] = [
    known.filter((fault) => !errors.includes(fault)),
    mended.filter((fault) => errors.includes(fault)),
  ];
  if (missed.length + returned.length > 0 || seconds > 60) process.exitCode = 1;
  for (const fault of missed) console.error(`${server}: missed ${fault}`);
  return {
    server,
    'known faults found': `${known.length - missed.length} of ${known.length}`,
    'mended faults reported': mended.length > 0 ? `${returned.length} of ${mended.length}` : '',
    errors: errors.length,
    warnings: findings.length - errors.length,
    calls: tools.reduce((sum, { calls }) => sum + calls, 0),
    seconds: seconds.toFixed(1),
  };
}

printMachine();
printTable(
  Object.entries(KNOWN)
    .filter(([server]) => server.includes(process.argv[2] ?? ''))
    .map(([server, known]) => measure(server, known)),
);
