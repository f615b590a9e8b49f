import { defineTool } from 'toolshake';
import { formatMovies, MOVIES } from './catalogue.js';
import { filterMovies, listGenres, moviesByDirector, moviesByRating, searchMovies } from './definitions.js';

function matching(field: 'title' | 'director', text: string): string {
  const wanted = text.trim().toLowerCase();
  if (!wanted) throw new Error(`Give a part of the ${field}.`);
  return formatMovies(MOVIES.filter((movie) => movie[field].toLowerCase().includes(wanted)));
}

export const tools = [
  defineTool({ ...searchMovies, run: ({ query }) => matching('title', query) }),
  defineTool({
    ...moviesByRating,
    run: ({ minRating }) => formatMovies(MOVIES.filter(({ rating }) => rating >= minRating)),
  }),
  defineTool({ ...moviesByDirector, run: ({ director }) => matching('director', director) }),
  defineTool({ ...filterMovies, run: ({ director }) => matching('director', director) }),
  defineTool({
    ...listGenres,
    run: () => ({ genres: [...new Set(MOVIES.flatMap(({ genres }) => genres))] }),
  }),
];
