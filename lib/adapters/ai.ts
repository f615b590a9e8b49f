import { SetupError } from '../errors.js';
import type { Tool } from '../tool.js';
import { fromTools, parseThenRun, type Adapter, type Foreign, type Handler } from './adapter.js';

/** What `jsonSchema()` and `zodSchema()` of the ai package return. */
interface Wrapped {
  jsonSchema: object;
  validate?: (value: unknown) => unknown;
}

function unwrapped(schema: unknown, name: string): Wrapped {
  if ('~standard' in Object(schema)) return { jsonSchema: schema as object };
  const wrapped = (typeof schema === 'function' ? schema() : schema) as Wrapped;
  if (wrapped.jsonSchema instanceof Promise)
    throw new SetupError(`Tool "${name}" has its JSON Schema in a promise. Await it first.`);
  return 'jsonSchema' in wrapped ? wrapped : { jsonSchema: wrapped };
}

async function parsedBy(validate: NonNullable<Wrapped['validate']>, args: unknown): Promise<unknown> {
  const { success, value, error } = (await validate(args)) as {
    success: boolean;
    value?: unknown;
    error?: unknown;
  };
  if (!success) throw error;
  return value;
}

export const ai: Adapter = {
  what: 'a tool of the ai package',
  recognises: (value) =>
    value.inputSchema !== undefined &&
    (value.name === undefined || value.execute !== undefined) &&
    (typeof value.id !== 'string' || value.type === 'provider'),
  convert(tool: Foreign, name) {
    const { jsonSchema: input, validate } = unwrapped(tool.inputSchema, name);
    const execute = tool.execute as Handler | undefined;
    const run: Tool['run'] = (args, context, extras) => {
      // Version 7 passes the context as `context`, and version 6 as `experimental_context`.
      const options = {
        toolCallId: 'toolshake',
        messages: [],
        abortSignal: extras.signal,
        context,
        experimental_context: context,
      };
      const call = (parsed: unknown): unknown => execute!.call(tool, parsed, options);
      return validate ? parseThenRun(args, (raw) => parsedBy(validate, raw), call) : call(args);
    };
    return {
      name,
      description: tool.description,
      input,
      output: tool.outputSchema === undefined ? undefined : unwrapped(tool.outputSchema, name).jsonSchema,
      isJsonOnly: true,
      handler: execute,
      ...(execute && { run }),
    };
  },
};

/** A tool set of ai 6 or 7. The world's context arrives as each version passes it. */
export const fromAiTools = fromTools(ai);
