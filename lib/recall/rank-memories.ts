// Ranks memories by the words that they share with a text. It stands in for the server's search wherever nothing may be
// sent, and uses the words, stems, synonyms and formula of the search over sessions.

import { tokensOf } from "../search/index/tokens";
import { bm25, inverseDocumentFrequency, SYNONYM_WEIGHT } from "../search/ranking/bm25";
import { wordsInToken } from "../search/ranking/query-words";
import { isEnglish, stemOf } from "../search/ranking/stem";
import { STOP_WORDS } from "../search/ranking/stop-words";
import { synonymsOf } from "../search/ranking/synonyms";

const MAX_QUERY_WORDS = 60;
/** BM25's b. */
const LENGTH_EFFECT = 0.5;
/** A memory that scores less than this share of the best one is left out. */
const MIN_SHARE_OF_BEST = 0.5;
/** One shared word is enough only if it is no synonym, and the text has few words or the word is in few memories. */
const FEW_WORDS = 4;
const RARE = { memories: 2, share: 0.01 };

/** What users say to keep an agent going. */
const FILLERS = new Set(
  "ahead continue done fine good great now ok okay please proceed sure thank thanks yes".split(" "),
);

export interface WordCounts {
  byStem: Map<string, number>;
  length: number;
}

const toStem = (word: string): string => (isEnglish(word) ? stemOf(word) : word);

const wordsOf = (text: string): string[] =>
  tokensOf(text)
    .flatMap(wordsInToken)
    .filter((word) => !STOP_WORDS.has(word) && !FILLERS.has(word));

export function countWords(text: string): WordCounts {
  const [stems, byStem] = [wordsOf(text).map(toStem), new Map<string, number>()];
  for (const stem of stems) byStem.set(stem, (byStem.get(stem) ?? 0) + 1);
  return { byStem, length: stems.length };
}

/** As `bm25` takes them: each word's stem, and then the stems of its synonyms. */
function columnsOf(query: string): string[][] {
  const words = [...new Map(wordsOf(query).map((word) => [toStem(word), word])).values()].slice(0, MAX_QUERY_WORDS);
  return words.flatMap((word, i) => [[toStem(word)], synonymsOf(word, words[i - 1], words[i + 1], words).map(toStem)]);
}

/** Best first, without those that have too little in common with the query. */
export function rankMemories<Item>(query: string, items: Item[], countsOf: (item: Item) => WordCounts): Item[] {
  const columns = items.length > 0 ? columnsOf(query) : [];
  const all = items.map((item) => {
    const { byStem, length } = countsOf(item);
    const frequencies = columns.map((stems) => stems.reduce((sum, stem) => sum + (byStem.get(stem) ?? 0), 0));
    return { item, length, frequencies };
  });
  const having = columns.map((_, column) => all.filter(({ frequencies }) => frequencies[column]).length);
  const rarities = having.map(
    (count, column) => inverseDocumentFrequency(count, all.length) * (column % 2 ? SYNONYM_WEIGHT : 1),
  );
  const usualLength = all.reduce((sum, { length }) => sum + length, 1) / all.length;
  const isTelling = (column: number): boolean =>
    column % 2 === 0 &&
    (columns.length <= 2 * FEW_WORDS || (having[column] ?? 0) <= Math.max(RARE.memories, RARE.share * all.length));
  const scored = all.flatMap(({ item, length, frequencies }) => {
    const found = frequencies.flatMap((frequency, column) => (frequency > 0 ? column : []));
    if (new Set(found.map((column) => column >> 1)).size < 2 && !found.some(isTelling)) return [];
    return { item, score: bm25(frequencies, rarities, 1 - LENGTH_EFFECT + (LENGTH_EFFECT * length) / usualLength) };
  });
  const [best] = scored.sort((a, b) => b.score - a.score);
  return scored.filter(({ score }) => score >= MIN_SHARE_OF_BEST * (best?.score ?? 0)).map(({ item }) => item);
}
