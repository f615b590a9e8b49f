import { FieldTable } from '../../arbitraries/build/field-table.js';
import type { Field } from '../../arbitraries/build/field.js';
import { readSchema } from '../../arbitraries/schema/read-schema.js';
import { distinct, fieldName, type Path } from '../../arbitraries/values.js';
import { isNamed } from '../errors.js';
import type { Severity } from '../invariant.js';
import type { Tool } from '../tool.js';

export interface Parameter {
  /** Such as `lines[].sku`. The arguments as a whole have an empty name. */
  name: string;
  field: Field;
  isRequired: boolean;
  description: string;
}

/** A tool as the model reads it. `defect` is set, and there are no parameters, when its schema cannot be read. */
export interface Definition {
  tool: Tool;
  parameters: Parameter[];
  defect?: string;
}

export interface Problem {
  rule: string;
  severity: Severity;
  message: string;
  path?: string;
}

const MAX_PARAMETERS = 2000;

function parametersOf(
  field: Field,
  path: Path,
  isRequired: boolean,
  ancestors: Field[],
  all: Parameter[],
): Parameter[] {
  if (ancestors.includes(field) || all.length >= MAX_PARAMETERS) return all;
  const [description = ''] = field.variants.flatMap((variant) => variant.all('description'));
  all.push({ name: fieldName(path), field, isRequired, description });
  const objects = field.variants.filter(({ type }) => type === 'object');
  for (const variant of field.variants.filter(({ literals }) => !literals)) {
    for (const key of variant.type === 'object' ? variant.declaredKeys() : []) {
      const isAlwaysRequired = objects.every((each) => each.required().includes(key));
      parametersOf(
        field.property(variant, key),
        [...path, key],
        isAlwaysRequired,
        [...ancestors, field],
        all,
      );
    }
    if (variant.type === 'array' && variant.all('items').length > 0) {
      parametersOf(
        field.item(variant, variant.tupleLength()),
        [...path, 0],
        true,
        [...ancestors, field],
        all,
      );
    }
  }
  return all;
}

export function definitionOf(tool: Tool): Definition {
  if (tool.remote?.defect) return { tool, parameters: [], defect: tool.remote.defect };
  try {
    const document = readSchema(tool.input);
    document.validate({});
    const root = new FieldTable(document, {}, false).field([document.root], [], []);
    return { tool, parameters: distinct(parametersOf(root, [], true, [], []), ({ name }) => name) };
  } catch (error) {
    if (!isNamed(error, 'SchemaError')) throw error;
    return { tool, parameters: [], defect: error.message };
  }
}
