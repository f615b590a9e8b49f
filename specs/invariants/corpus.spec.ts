import { expect } from 'chai';
import { formatReport, invariants } from 'toolshake';
import { corpus, isCaught, runSpecimen } from '../corpus/index.js';

const SEEDS = [1, 2];

describe('the fault corpus', () => {
  it('has two faulty tools for each invariant that judges an in-process call', () => {
    const names = Object.values<any>(invariants)
      .filter((each) => each.check && !each.inspect)
      .map(({ name }) => name);
    expect(
      names.filter((name) => corpus.filter(({ invariant }) => invariant === name).length < 2),
    ).to.deep.equal([]);
  });

  for (const specimen of corpus) {
    describe(`${specimen.invariant}: ${specimen.title}`, () => {
      it('is caught', async () => {
        for (const seed of SEEDS) {
          const report = await runSpecimen(specimen, true, seed);
          expect(isCaught(specimen, report), formatReport(report)).to.equal(true);
        }
      });

      it('has a sound twin that passes', async () => {
        for (const seed of SEEDS) {
          const report = await runSpecimen(specimen, false, seed);
          expect(report.status, formatReport(report)).to.equal('pass');
          expect(
            report.tools.map((tool) => tool.invariants[specimen.invariant].status),
            formatReport(report),
          ).to.include('pass');
        }
      });
    });
  }
});
