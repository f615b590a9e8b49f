/** A probe's outcome, followed by its message or the paths that count against it. */
export const verdictOf = ({ outcome, message, boundaries }) => [
  outcome,
  ...(message ? [message] : []),
  ...Object.values<any>(boundaries).flatMap(({ differences }) =>
    differences.filter(({ waived }) => !waived).map(({ path }) => path),
  ),
];
