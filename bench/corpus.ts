// Usage: npm run bench:corpus [-- <seeds> [<part of a title>]]
import { formatReport, fuzz } from 'toolshake';
import * as mended from '../examples/mended.js';
import { corpus, isCaught, runSpecimen } from './specimens.js';
import { printMachine, printTable } from './support.js';

const seeds = Array.from({ length: Number(process.argv[2] ?? 20) }, (_, index) => index + 1);
const filter = process.argv[3];
const totals = { runs: 0, caught: 0, alarms: 0, warnings: 0 };

function complain(what: string, report: Awaited<ReturnType<typeof fuzz>>): void {
  console.error(`${what}\n${formatReport(report)}`);
  process.exitCode = 1;
}

printMachine();
for (const specimen of corpus.filter(({ title }) => title.includes(filter ?? ''))) {
  const startedAt = performance.now();
  for (const seed of seeds) {
    const [faulty, sound] = [
      await runSpecimen(specimen, true, seed),
      await runSpecimen(specimen, false, seed),
    ];
    totals.runs++;
    totals.caught += Number(isCaught(specimen, faulty));
    totals.alarms += Number(sound.status !== 'pass');
    totals.warnings += Number(sound.findings.length > 0);
    if (!isCaught(specimen, faulty)) complain(`Missed: ${specimen.title}`, faulty);
    if (sound.status !== 'pass') complain(`False alarm: ${specimen.title}`, sound);
  }
  if (process.env.VERBOSE)
    console.error(`${Math.round(performance.now() - startedAt)} ms: ${specimen.title}`);
}
printTable([
  {
    'tools × seeds': totals.runs,
    'faults found': totals.caught,
    'twins with an error': totals.alarms,
    'twins with a warning': totals.warnings,
  },
]);

if (filter === undefined) {
  let passed = 0;
  for (const seed of seeds) {
    const report = await fuzz(mended.tools, { world: mended.world, seed });
    if (report.findings.length === 0 && report.status === 'pass') passed++;
    else complain('The mended examples drew a finding', report);
  }
  console.log(`The mended examples pass with no finding on ${passed} of ${seeds.length} seeds.`);
}
