import { SetupError } from './errors.js';
import type { FuzzOptions } from './options.js';
import type { Tools } from './tool.js';

/** What a module under test exports. */
interface Exports extends Pick<FuzzOptions, 'world' | 'invariants'> {
  tools?: Tools<unknown>;
  options?: FuzzOptions;
  default?: Exports;
}

/** Reads `tools`, and optionally `world`, `invariants` and `options`, from a module's exports. */
export function suiteOf(
  exported: object,
  name = 'The module',
): { tools: Tools<unknown>; options: FuzzOptions } {
  const module = exported as Exports;
  // A CommonJS module's exports arrive as the default export.
  const { tools, world, invariants, options } =
    [module, module.default, module.default?.default].find((each) => each?.tools) ?? {};
  if (!tools)
    throw new SetupError(`${name} exports no \`tools\`. Add: export const tools = [defineTool({ … })];`);
  return { tools, options: { ...(world && { world }), ...(invariants && { invariants }), ...options } };
}
