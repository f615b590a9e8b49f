import { tools as billing } from './billing/mended.js';
import { tools as movies } from './movies/mended.js';

export { world } from './billing/world.js';
export const tools = [...movies, ...billing];
