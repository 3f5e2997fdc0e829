// The BM25 formula, over the columns of `frequenciesOf`: a word of the query, then its synonyms, and so on.

/** BM25's k1: the frequency at which a word has half of its full score. */
const SATURATION = 2.2;
export const SYNONYM_WEIGHT = 0.75;
/** The frequency at which a session counts as half a session that has the word. */
const HALF_PRESENCE = 3;

export const inverseDocumentFrequency = (having: number, all: number): number =>
  Math.log(1 + (all - having + 0.5) / (having + 0.5));

/**
 * The inverse document frequency of each column, with sessions as the documents. A passing mention counts as only part
 * of a session. Otherwise a project's own subjects, which tool output names everywhere, would look as common as "file".
 */
export function raritiesOf(words: number, sessions: { frequencies: number[] }[]): number[] {
  function rarityOf(column: number): number {
    const presenceOf = (frequency = 0): number => frequency / (frequency + HALF_PRESENCE);
    const count = sessions.reduce((sum, { frequencies }) => sum + presenceOf(frequencies[column]), 0);
    return inverseDocumentFrequency(count, sessions.length);
  }
  return Array.from({ length: words }, (_, word) => {
    const own = rarityOf(2 * word);
    return [own, SYNONYM_WEIGHT * Math.min(own, rarityOf(2 * word + 1))];
  }).flat();
}

/** `lengthFactor` is above 1 for a text that is longer than usual. Each word scores by itself or by its synonyms. */
export function bm25(frequencies: ArrayLike<number>, rarities: number[], lengthFactor = 1): number {
  const half = SATURATION * lengthFactor;
  let score = 0;
  for (let column = 0; column < rarities.length; column += 2) {
    const own = frequencies[column] ?? 0;
    const similar = frequencies[column + 1] ?? 0;
    score += Math.max(
      ((rarities[column] ?? 0) * own) / (own + half),
      ((rarities[column + 1] ?? 0) * similar) / (similar + half),
    );
  }
  return score;
}
