import type { InputField, Observation, Subject, WorldTraits } from '../../invariant.js';
import type { Role } from '../../roles.js';
import { valueAt } from '../../../arbitraries/values.js';

export const NO_SUCCESS = 'no call succeeded; supply a working call in `examples`';

export function needsState({ showsState }: WorldTraits): true | string {
  return showsState || 'it needs a world with `records` or `snapshot`';
}

export function needsFreshState(world: WorldTraits): true | string {
  return world.showsState && !world.isFresh ? 'it needs a world that can be made fresh' : needsState(world);
}

export const fieldsWithRole = (tool: Subject, role: Role): InputField[] =>
  tool.fields.filter((field) => field.role === role);

export const sentFor = ({ args }: Pick<Observation, 'args'>, field: InputField): unknown =>
  valueAt(args, field.path);
