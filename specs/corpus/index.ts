import { fuzz } from 'toolshake';
import { accessFaults } from './access.js';
import { failureFaults } from './failures.js';
import { resultFaults } from './results.js';
import { stateFaults } from './state.js';
import type { Specimen } from './support.js';

export const corpus = [...failureFaults, ...resultFaults, ...accessFaults, ...stateFaults];

export function runSpecimen({ build }: Specimen, faulty: boolean, seed: number) {
  const { tools, world, options } = build(faulty);
  return fuzz(tools, { world, seed, ...options });
}

export const isCaught = ({ invariant, severity = 'error' }: Specimen, { findings }) =>
  findings.some(
    (finding) => finding.invariant === invariant && finding.severity === severity && !finding.flaky,
  );
