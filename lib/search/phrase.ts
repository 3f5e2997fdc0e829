// Finding text as it reads: a line break, or Markdown's marks of emphasis and code, may stand inside a phrase.

/** Between two characters, and in place of a space. A line may begin as in a quotation, a list or a diff. Both are bounded, to stay quick. */
const WITHIN = "(?:\\*\\*|__|~~|`){0,2}";
const SPACE = "[*_~`]{0,4}\\s(?:[\\s*_~`>]|(?<=\\n)[+-]){0,200}";

/** What is left of a text that matches a phrase holds what is left of the phrase. */
export const withoutMarks = (text: string): string => text.replace(/[\s*_~`>+-]+/g, "");

const escaped = (character: string): string => character.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");

function sourceOf(phrase: string, literal: (character: string) => string): string {
  return phrase
    .split(/\s+/)
    .map((word) => Array.from(word, literal).join(WITHIN))
    .join(SPACE);
}

/** For text in its comparable form, as the phrase is. */
export const phrasePattern = (phrase: string): RegExp => new RegExp(sourceOf(phrase, escaped), "g");

/** Finds any of the phrases in text as it was written. */
export function phraseMatcher(phrases: readonly string[]): RegExp | undefined {
  const forms = new Set(phrases.flatMap((phrase) => [phrase, phrase.normalize("NFD")]));
  const sources = [...forms]
    .sort((a, b) => b.length - a.length)
    .map((form) => sourceOf(form, (character) => (character === "i" ? "[iİ]" : escaped(character))));
  return sources.length > 0 ? new RegExp(sources.join("|"), "giu") : undefined;
}
