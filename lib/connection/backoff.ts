/** Doubles with each failure, up to `maxMs`. `random`, in [0, 1), spreads the result over its upper half. */
export function backoff(failures: number, firstMs: number, maxMs: number, random: number): number {
  const ceiling = Math.min(maxMs, firstMs * 2 ** Math.max(0, failures - 1));
  return Math.ceil(ceiling * (0.5 + random / 2));
}
