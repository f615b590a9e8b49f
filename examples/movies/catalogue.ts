export interface Movie {
  title: string;
  year: number;
  rating: number;
  director: string;
  genres: string[];
}

export const MOVIES: Movie[] = [
  {
    title: 'Metropolis',
    year: 1927,
    rating: 8.3,
    director: 'Fritz Lang',
    genres: ['drama', 'science fiction'],
  },
  { title: 'The General', year: 1926, rating: 8.1, director: 'Buster Keaton', genres: ['comedy', 'action'] },
  { title: 'Nosferatu', year: 1922, rating: 7.8, director: 'F. W. Murnau', genres: ['horror'] },
  { title: 'The Gold Rush', year: 1925, rating: 8.2, director: 'Charles Chaplin', genres: ['comedy'] },
  {
    title: 'The Navigator',
    year: 1924,
    rating: 7.5,
    director: 'Buster Keaton',
    genres: ['comedy', 'romance'],
  },
];

/** A line for each movie: the form in which many tools answer. */
export function formatMovies(movies: Movie[]): string {
  return (
    movies.map(({ title, year, rating }) => `${title} (${year}), rated ${rating}`).join('\n') ||
    'No movies found.'
  );
}

export const ratingsIn = (text: string): number[] =>
  [...text.matchAll(/rated ([\d.]+)/g)].map((match) => Number(match[1]));
