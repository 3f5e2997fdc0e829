import type { ComponentChild, JSX } from "preact";

/** `matcher` must have the global flag. */
export function Highlighted({ text, matcher }: { text: string; matcher?: RegExp }): JSX.Element {
  const pieces: ComponentChild[] = [];
  let end = 0;
  for (const { 0: found, index } of matcher ? text.matchAll(matcher) : []) {
    pieces.push(text.slice(end, index), <mark key={index}>{found}</mark>);
    end = index + found.length;
  }
  return (
    <>
      {pieces}
      {text.slice(end)}
    </>
  );
}
