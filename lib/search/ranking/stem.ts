import { stemmer } from "stemmer";

export const isEnglish = (word: string): boolean => /^[a-z]+$/.test(word);

/** Porter's algorithm ends "deploy" in an i, but not the stem of "deployment". */
export const stemOf = (word: string): string => stemmer(word).replace(/y$/, "i");
