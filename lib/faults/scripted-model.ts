export type Turn = { tool: string; args: unknown } | { text: string };

export interface ScriptedModel {
  /** Takes whatever the loop passes, such as its messages, and gives the next turn. */
  (...given: unknown[]): Promise<Turn>;
  /** What it was given, for each turn so far. */
  turns: unknown[][];
  /** The same script as a language model for `generateText` of the ai package. */
  forAi: object;
}

/** Past this, a loop that has no cap of its own is stopped. */
export const RUNAWAY_TURNS = 200;

/** A model that plays these turns and then answers "Done.". A function gives the turn for each index instead. */
export function scriptedModel(
  script: readonly Turn[] | ((index: number) => Turn | undefined),
): ScriptedModel {
  const turns: unknown[][] = [];
  async function next(...given: unknown[]): Promise<Turn> {
    const index = turns.push(given) - 1;
    // Throwing would not stop a loop that catches and goes on.
    if (index >= RUNAWAY_TURNS) return new Promise(() => {});
    return (typeof script === 'function' ? script(index) : script[index]) ?? { text: 'Done.' };
  }
  const forAi = {
    specificationVersion: 'v3',
    provider: 'toolshake',
    modelId: 'scripted',
    supportedUrls: {},
    async doGenerate({ prompt }: { prompt: unknown }) {
      const turn = await next(prompt);
      const part =
        'text' in turn
          ? { type: 'text', text: turn.text }
          : {
              type: 'tool-call',
              toolCallId: `call-${turns.length}`,
              toolName: turn.tool,
              input: JSON.stringify(turn.args),
            };
      const finishReason = { unified: 'text' in turn ? 'stop' : 'tool-calls' };
      return { content: [part], finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
    },
  };
  return Object.assign(next, { turns, forAi });
}
