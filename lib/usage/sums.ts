// Figures that can be added and taken away exactly, so that a total follows each change without being counted again.

/** Lists of whole numbers, by a name that `nameOf` made. A list of zeros is left out. */
export type Sums = Map<string, number[]>;

export const nameOf = (...words: string[]): string => JSON.stringify(words);
export const wordsOf = (name: string): string[] => JSON.parse(name);

export function addTo(sums: Sums, name: string, figures: readonly number[], sign: 1 | -1 = 1): void {
  const before = sums.get(name);
  const after = figures.map((figure, i) => (before?.[i] ?? 0) + sign * figure);
  if (after.some(Boolean)) sums.set(name, after);
  else sums.delete(name);
}

export function addAll(to: Sums, sums: Sums, sign: 1 | -1 = 1): Sums {
  for (const [name, figures] of sums) addTo(to, name, figures, sign);
  return to;
}
