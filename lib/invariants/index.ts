import { acceptsValidInput } from './accepts-valid-input.js';
import { boundedOutput } from './bounded-output.js';
import { cleanStdout } from './clean-stdout.js';
import { clearErrors } from './clear-errors.js';
import { failureChangesNothing } from './failure-changes-nothing.js';
import { findsOwnRecords } from './finds-own-records.js';
import { finishesInTime } from './finishes-in-time.js';
import { idempotent } from './idempotent.js';
import { ignoresExtraKeys } from './ignores-extra-keys.js';
import { jsonSerialisable } from './json-serialisable.js';
import { matchesOutputSchema } from './matches-output-schema.js';
import { neverCrashes } from './never-crashes.js';
import { neverMatchesEverything } from './never-matches-everything.js';
import { noLostUpdates } from './no-lost-updates.js';
import { noPlaceholderText } from './no-placeholder-text.js';
import { readOnly } from './read-only.js';
import { rejectsInvalidInput } from './rejects-invalid-input.js';
import { releasesResources } from './releases-resources.js';
import { respectsLimit } from './respects-limit.js';
import { staysScoped, staysScopedWith } from './stays-scoped/index.js';
import { validDefinition } from './valid-definition.js';
import { agreesWith } from './factories/agrees-with.js';
import { atMostOnce } from './factories/at-most-once.js';
import { deterministic } from './factories/deterministic.js';
import { errorCodes } from './factories/error-codes.js';
import { everyResult } from './factories/every-result.js';
import { ignoresCaseAndSpaces } from './factories/ignores-case-and-spaces.js';

const onByDefault = {
  neverCrashes,
  finishesInTime,
  jsonSerialisable,
  matchesOutputSchema,
  neverMatchesEverything,
  staysScoped,
  findsOwnRecords,
  rejectsInvalidInput,
  acceptsValidInput,
  ignoresExtraKeys,
  clearErrors,
  noPlaceholderText,
  boundedOutput,
  respectsLimit,
  readOnly,
  idempotent,
  failureChangesNothing,
  noLostUpdates,
  releasesResources,
  validDefinition,
  cleanStdout,
};

export const BUILT_IN = Object.values(onByDefault);

/** The built-in invariants, and the factories for rules that need the user's knowledge. */
export const invariants = {
  ...onByDefault,
  staysScopedWith,
  agreesWith,
  atMostOnce,
  deterministic,
  errorCodes,
  everyResult,
  ignoresCaseAndSpaces,
};
