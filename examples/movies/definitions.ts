import { invariants } from 'toolshake';
import { z } from 'zod';
import { ratingsIn } from './catalogue.js';

// What the faulty and the mended tools have in common: all but their handlers.

export const searchMovies = {
  name: 'search_movies',
  description: 'Search movies by title.',
  input: z.object({ query: z.string() }),
  examples: [{ query: 'Gold' }],
  invariants: [invariants.ignoresCaseAndSpaces()],
};

export const moviesByRating = {
  name: 'list_movies_by_rating',
  description: 'List the movies that have at least this rating.',
  input: z.object({ minRating: z.number().min(0).max(10) }),
  examples: [{ minRating: 8.2 }],
  invariants: [
    invariants.everyResult<number, { minRating: number }>({
      items: ratingsIn,
      satisfies: (rating, { minRating }) => rating >= minRating,
    }),
  ],
};

const byDirector = {
  input: z.object({ director: z.string().trim().min(1) }),
  examples: [{ director: 'Keaton' }],
};

export const moviesByDirector = {
  ...byDirector,
  name: 'find_by_director',
  description: "Find a director's movies.",
};

export const filterMovies = {
  ...byDirector,
  name: 'filter_movies',
  description: 'Filter the movies by director.',
  invariants: [invariants.agreesWith({ tool: moviesByDirector.name })],
};

export const listGenres = { name: 'list_genres', description: 'List all genres.', input: z.object({}) };
