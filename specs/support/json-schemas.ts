export const text = (rules) => ({ type: 'string', ...rules });
export const object = (properties, rules = {}) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  ...rules,
});
