import { tools as billing } from './billing/faulty.js';
import { tools as movies } from './movies/faulty.js';

export { world } from './billing/world.js';
export const tools = [...movies, ...billing];
