import type { Turn } from 'toolshake/faults';

interface Products {
  products: { name: string }[];
}

export interface Step {
  tool: string;
  ok: boolean;
  text: string;
}

export interface Parts {
  model(steps: Step[]): Promise<Turn>;
  tools: Record<string, (args?: unknown) => Promise<unknown>>;
}

export const LIMITS = { maxSteps: 6, maxDuplicates: 1, limitMs: 5000 };

/** It trusts the result, as most code that formats one does. */
const summarise = (result: unknown): string =>
  (result as Products).products.map(({ name }) => name).join(', ');

/** Runs one tool. What the tool throws becomes a failed step, and what it returns is trusted. */
export async function step(tool: string, run: () => Promise<unknown>): Promise<Step> {
  let result: unknown;
  try {
    result = await run();
  } catch (error) {
    return { tool, ok: false, text: (error as Error).message };
  }
  return { tool, ok: true, text: summarise(result) };
}
