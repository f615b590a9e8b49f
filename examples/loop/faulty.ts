import { step, type Parts, type Step } from './loop.js';

/** No step cap, no duplicate block, no clock, and no doubt about a tool's name or its result. */
export async function runLoop({ model, tools }: Parts): Promise<Step[]> {
  const steps: Step[] = [];
  for (;;) {
    const turn = await model(steps);
    if ('text' in turn) return steps;
    steps.push(await step(turn.tool, tools[turn.tool]!.bind(undefined, turn.args)));
  }
}
