// Integer sums that can be added and subtracted exactly, so that a total can be updated without recounting.

/** Lists of integers, keyed by `sumKey`. A list of zeros is removed. */
export type Sums = Map<string, number[]>;

export const sumKey = (...parts: string[]): string => JSON.stringify(parts);
export const parseSumKey = (name: string): string[] => JSON.parse(name);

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
