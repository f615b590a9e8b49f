import fc from 'fast-check';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';

export const sample = (arbitrary, numRuns = 200): any[] => fc.sample(arbitrary, { seed: 1, numRuns });

/** Every value that fast-check visits while it shrinks a few failures. */
export function shrinkTrail(arbitrary): any[] {
  const visited: unknown[] = [];
  for (const seed of [1, 2, 3]) {
    let calls = 0;
    const failsAtTimes = (value) => visited.push(value) > 0 && (calls++ % 3 !== 0 || calls > 60);
    fc.check(fc.property(arbitrary, failsAtTimes), { seed });
  }
  return visited;
}

const ajv = new Ajv2020({ strict: false, logger: false });
addFormats(ajv);

/** An Ajv of the specs' own, which sees the schema as written. */
export const ajvCheck = (schema) => ajv.compile(structuredClone(schema));
