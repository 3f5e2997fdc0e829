// Finds the word that a typo stands for, among the words of the user's own sessions.

import { postingsSize, termAt, termLength, termsContaining, termsStartingWith } from "../index/dictionary";
import { isUnspaced } from "../index/tokens";
import type { Dictionary } from "../model/index-rows";

/** In letters. Shorter words are too often one letter away from another word. */
const MIN_LENGTH = 4;
/** People rarely get the first letter wrong, and in a short word another one makes another word. */
const MIN_LENGTH_FOR_FIRST_LETTER = 7;
/**
 * Transcripts have typos too. So a word that they contain is still corrected if it is in a message or two (the size is
 * in bytes of postings), and the correction is far more common.
 */
const KNOWN_TYPO = { maxSize: 8, minLength: 6, timesRarer: 30 };

/** Whether one letter is missing, extra or wrong, or two neighbours are swapped. */
export function isOneEditApart(a: string, b: string): boolean {
  if (a === b) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const isRestEqual = (skipA: number, skipB: number): boolean => a.slice(at + skipA) === b.slice(at + skipB);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && isRestEqual(2, 2);
  return isSwap || isRestEqual(1, 1) || isRestEqual(1, 0) || isRestEqual(0, 1);
}

/** One edit leaves either the letters before the middle one as they were, or those after it. */
function candidatesIn(dictionary: Dictionary, word: string): number[] {
  if (word.length < MIN_LENGTH_FOR_FIRST_LETTER) return termsStartingWith(dictionary, word.slice(0, 1));
  const middle = (word.length - 1) >> 1;
  const [start, end] = [word.slice(0, middle), `${word.slice(middle + 1)}\n`];
  return [...new Set([...termsStartingWith(dictionary, start), ...termsContaining(dictionary, end)])];
}

const neighboursIn = (dictionary: Dictionary, word: string): number[] =>
  candidatesIn(dictionary, word).filter(
    (term) =>
      Math.abs(termLength(dictionary, term) - word.length) <= 1 && isOneEditApart(word, termAt(dictionary, term)),
  );

/** The commonest word that is one edit away. `size` is that of the postings of the word's own forms. */
export function correctionOf(word: string, size: number, dictionaries: Dictionary[]): string | undefined {
  const mayBeTypo = size === 0 || (size <= KNOWN_TYPO.maxSize && word.length >= KNOWN_TYPO.minLength);
  if (!mayBeTypo || word.length < MIN_LENGTH || /\p{N}/u.test(word) || isUnspaced(word)) return undefined;
  const sizes = new Map<string, number>();
  for (const dictionary of dictionaries)
    for (const term of neighboursIn(dictionary, word)) {
      const text = termAt(dictionary, term);
      if (/^[\p{L}\p{M}]+$/u.test(text)) sizes.set(text, (sizes.get(text) ?? 0) + postingsSize(dictionary, term));
    }
  const [best] = [...sizes].sort(([a, first], [b, second]) => second - first || a.localeCompare(b));
  return best && best[1] > size * KNOWN_TYPO.timesRarer ? best[0] : undefined;
}
