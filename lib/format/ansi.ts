import Anser from "anser";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
export const TITLES_AND_LINKS = /\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)/g;

export const withoutAnsi = (text: string): string =>
  text.includes("\x1b") ? Anser.ansiToText(text.replace(TITLES_AND_LINKS, "")) : text;
