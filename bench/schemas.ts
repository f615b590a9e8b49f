// Usage: npm run bench:schemas -- <folder of JSON files, each an array of MCP tool definitions>
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { generate } from 'json-schema-faker';
import { z } from 'zod';
import { validInputs } from '../arbitraries/index.js';
import { medianMs, percent, printMachine, printTable } from './support.js';

type Json = Record<string, unknown>;
const SAMPLES = 100;

const generators: Record<string, (schema: Json) => Promise<unknown[]>> = {
  toolshake: async (schema) => fc.sample(validInputs(schema), { seed: 1, numRuns: SAMPLES }),
  'json-schema-faker': (schema) =>
    Promise.all(Array.from({ length: SAMPLES }, (_, seed) => generate(schema, { seed }))),
};

function judgeFor(schema: Json): ValidateFunction | undefined {
  const Dialect = String(schema.$schema).includes('draft-07') ? Ajv : Ajv2020;
  try {
    return addFormats.default(new Dialect({ strict: false, logger: false })).compile(schema);
  } catch {
    return undefined;
  }
}

async function measureFile(folder: string, file: string): Promise<Record<string, string | number>[]> {
  const tools = JSON.parse(readFileSync(join(folder, file), 'utf8')) as { name: string; inputSchema: Json }[];
  const judged = tools.flatMap((tool) =>
    [judgeFor(tool.inputSchema)].flatMap((judge) => (judge ? { ...tool, judge } : [])),
  );
  const rows = [];
  for (const [generator, samplesOf] of Object.entries(generators)) {
    let [served, valid] = [0, 0];
    for (const { name, inputSchema, judge } of judged) {
      try {
        valid += (await samplesOf(structuredClone(inputSchema))).filter((value) => judge(value)).length;
        served++;
      } catch (error) {
        console.error(`${generator} refused ${name}: ${(error as Error).message}`);
      }
    }
    const counts = { tools: tools.length, 'Ajv compiles': judged.length, served };
    rows.push({
      file,
      generator,
      ...counts,
      'valid samples': `${valid} (${percent(valid, served * SAMPLES)})`,
    });
  }
  return rows;
}

function wideSchema(fields: number): z.ZodType {
  const kinds = [
    () => z.string().min(1).max(40),
    () => z.int().min(0).optional(),
    () => z.enum(['a', 'b']),
    () => z.array(z.string().regex(/^[a-z]{3}-\d+$/)),
    () => z.object({ at: z.iso.date() }),
  ];
  return z.object(
    Object.fromEntries(Array.from({ length: fields }, (_, index) => [`f${index}`, kinds[index % 5]!()])),
  );
}

async function measureWidth(fields: number): Promise<Record<string, string | number>> {
  const schema = wideSchema(fields);
  const json = z.toJSONSchema(schema);
  let round = 0;
  const firstSample = (input: object): unknown => fc.sample(validInputs(input), { seed: 1, numRuns: 1 });
  // A new description each round keeps the validator's cache from helping.
  const [zodMs, jsonMs] = [
    await medianMs(() => firstSample(schema)),
    await medianMs(() => firstSample({ ...json, description: `${round++}` })),
  ];
  return { fields, 'Zod 4, ms': zodMs.toFixed(1), 'JSON Schema, ms': jsonMs.toFixed(1) };
}

const folder = process.argv[2];
printMachine();
if (folder) {
  const rows = [];
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.json')))
    rows.push(...(await measureFile(folder, file)));
  printTable(rows);
} else console.log('Name a folder of tool definitions to measure validity too.\n');
printTable([await measureWidth(100), await measureWidth(1000)]);
