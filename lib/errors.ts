/** The run could not be made: a bad option, schema, world or server. It is never a fault of a tool. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}

/** Thrown by a tool's adapter when one call cannot be made, for instance for want of credentials. */
export class CouldNotCall extends Error {
  override readonly name = 'CouldNotCall';
}

/** By name, because a project may hold two copies of toolshake. */
export function isNamed(error: unknown, ...names: string[]): error is Error {
  return names.includes(String((error as Error | undefined)?.name));
}

export function messageOf(error: unknown): string {
  const message = (error as Error | undefined)?.message;
  return typeof message === 'string' && message !== '' ? message : String(error);
}
