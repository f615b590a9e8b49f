import { defineTool } from 'toolshake';
import { formatMovies, MOVIES } from './catalogue.js';
import { filterMovies, listGenres, moviesByDirector, moviesByRating, searchMovies } from './definitions.js';

export const tools = [
  // Every title includes "", and "gold" is not "Gold".
  defineTool({
    ...searchMovies,
    run: ({ query }) => formatMovies(MOVIES.filter(({ title }) => title.includes(query))),
  }),
  // Rounding lets 7.5 pass for 8.
  defineTool({
    ...moviesByRating,
    run: ({ minRating }) =>
      formatMovies(MOVIES.filter(({ rating }) => Math.round(rating) >= Math.floor(minRating))),
  }),
  defineTool({
    ...moviesByDirector,
    run: ({ director }) =>
      formatMovies(MOVIES.filter((movie) => movie.director.toLowerCase().includes(director.toLowerCase()))),
  }),
  // Unlike its sibling, it minds letter case.
  defineTool({
    ...filterMovies,
    run: ({ director }) => formatMovies(MOVIES.filter((movie) => movie.director.includes(director))),
  }),
  // JSON turns a Set into {}.
  defineTool({ ...listGenres, run: () => ({ genres: new Set(MOVIES.flatMap(({ genres }) => genres)) }) }),
];
