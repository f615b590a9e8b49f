import { checkedResult, jsonSafe, withTimeout } from 'toolshake/guards';
import { z } from 'zod';
import { LIMITS, step, type Parts, type Step } from './loop.js';

const Products = z.object({ products: z.array(z.object({ name: z.string() })) });

export async function runLoop({ model, tools }: Parts): Promise<Step[]> {
  const [steps, seen, startedAt] = [[] as Step[], new Set<string>(), Date.now()];
  while (steps.length < LIMITS.maxSteps && Date.now() - startedAt < LIMITS.limitMs) {
    const turn = await model(steps);
    if ('text' in turn) break;
    const { tool, args } = turn;
    const isRepeat = seen.size === seen.add(JSON.stringify(turn)).size;
    if (isRepeat || !Object.hasOwn(tools, tool)) {
      steps.push({
        tool,
        ok: false,
        text: isRepeat ? 'This call has been made already.' : 'There is no such tool.',
      });
      continue;
    }
    const guarded = checkedResult(jsonSafe(withTimeout(tools[tool]!, LIMITS.limitMs)), Products);
    steps.push(await step(tool, () => guarded(args)));
  }
  return steps;
}
