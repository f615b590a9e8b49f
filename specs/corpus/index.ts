import { fuzz } from 'toolshake';
import { resultFaults } from './results.js';
import { stateFaults } from './state.js';
import type { Specimen } from './support.js';

export const corpus = [...resultFaults, ...stateFaults];

export function runSpecimen({ build }: Specimen, faulty: boolean, seed: number) {
  const { tools, world, options } = build(faulty);
  return fuzz(tools, { world, seed, ...options });
}

export const isCaught = ({ invariant, severity = 'error' }: Specimen, { findings }) =>
  findings.some(
    (finding) => finding.invariant === invariant && finding.severity === severity && !finding.flaky,
  );
