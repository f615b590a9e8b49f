import fc from 'fast-check';

const key = fc.constantFrom('a', 'b', 'c', 'd');
const small = fc.integer({ min: 0, max: 4 });
const some = (model) => fc.record(model, { requiredKeys: ['type'] });

const stringSchema = fc.oneof(
  some({ type: fc.constant('string'), minLength: small, maxLength: fc.integer({ min: 4, max: 30 }) }),
  some({
    type: fc.constant('string'),
    pattern: fc.constantFrom('^[a-z]+$', '^\\d{2,8}$', 'x\\d', '^(?=.*\\d)(?=.*[A-Z])\\w+$', '^(ab|cd)+-?$'),
    minLength: small,
    maxLength: fc.integer({ min: 6, max: 30 }),
  }),
  some({ type: fc.constant('string'), format: fc.constantFrom('date', 'date-time', 'email', 'uri', 'uuid') }),
);

const numberSchema = some({
  type: fc.constantFrom('number', 'integer'),
  minimum: fc.integer({ min: -50, max: 5 }),
  exclusiveMaximum: fc.integer({ min: 20, max: 1000 }),
  multipleOf: fc.constantFrom(0.25, 2, 7),
});

const leaf = fc.oneof(
  stringSchema,
  numberSchema,
  fc.constantFrom({ type: 'boolean' }, { type: ['string', 'null'] }, { enum: ['x', 'y', 3] }, { const: 7 }),
);

/** Random JSON Schemas from the served keywords. With `logic`, some of them have no valid value. */
export function jsonSchemas(logic: boolean) {
  return fc.letrec((tie) => {
    const child = tie('schema');
    const children = fc.array(child, { minLength: 1, maxLength: 3 });
    const object = fc
      .tuple(
        fc.dictionary(key, child, { maxKeys: 4, noNullPrototype: true }),
        small,
        fc.oneof(fc.boolean(), leaf),
      )
      .map(([properties, count, additionalProperties]) => ({
        type: 'object',
        properties,
        required: Object.keys(properties).slice(0, count),
        additionalProperties,
      }));
    const plain = [
      object,
      fc.record({ type: fc.constant('array'), items: child, minItems: fc.nat(2), maxItems: fc.constant(5) }),
      fc.record({ type: fc.constant('array'), prefixItems: children, items: fc.constant(false) }),
      fc.record({ anyOf: children }),
    ];
    const logical = [
      fc.record({ oneOf: children }),
      fc.record({ allOf: fc.tuple(object, object) }),
      fc.record({ allOf: fc.tuple(child), not: leaf }),
      fc.record({ if: child, then: child, else: child }),
      fc.record({
        type: fc.constant('array'),
        items: leaf,
        uniqueItems: fc.constant(true),
        minItems: fc.nat(2),
      }),
      fc.record({ type: fc.constant('array'), contains: leaf }),
    ];
    return { schema: fc.oneof({ maxDepth: 3 }, leaf, ...plain, ...(logic ? logical : [])) };
  }).schema;
}

/** The same random schemas for either major of Zod. */
export function zodSchemas(z) {
  const leaves = fc.oneof(
    fc.tuple(small, small).map(([min, more]) =>
      z
        .string()
        .min(min)
        .max(min + more),
    ),
    fc.tuple(fc.integer({ min: -9, max: 9 }), small).map(([min, more]) =>
      z
        .number()
        .int()
        .gte(min)
        .lt(min + more + 1),
    ),
    fc.constantFrom(
      z.string().email(),
      z.string().uuid(),
      z.string().url(),
      z.string().datetime(),
      z.boolean(),

      z
        .string()
        .regex(/^[a-f]+\d$/i)
        .min(5),
      z.string().startsWith('k-').endsWith('!').max(9),
      z.number().positive().multipleOf(0.5),
      z.bigint().min(5n),
      z.date().max(new Date(0)),
      z.enum(['x', 'y']),
      z.literal(3),
      z.string().trim().min(2),
      z.coerce.number().max(3),
    ),
  );
  return fc.letrec((tie) => {
    const child = tie('schema') as fc.Arbitrary<any>;
    return {
      schema: fc.oneof(
        { maxDepth: 3 },
        leaves,
        fc.dictionary(key, child, { noNullPrototype: true }).map((shape) => z.object(shape)),
        fc
          .dictionary(key, child, { noNullPrototype: true })
          .map((shape) => z.object(shape).partial().strict()),
        child.map((inner) => z.array(inner).min(1).max(3)),
        child.map((inner) => z.set(inner)),
        child.map((inner) => z.map(z.string(), inner)),
        child.map((inner) => z.record(z.string().min(1), inner)),
        child.map((inner) => inner.nullable()),
        child.map((inner) => inner.transform((value) => [value])),
        fc.tuple(child, child).map((pair) => z.union(pair)),
        fc.tuple(child, child).map((pair) => z.tuple(pair)),
      ),
    };
  }).schema as fc.Arbitrary<any>;
}
