import type { JSX } from "preact";

export function Highlighted({ text, matcher }: { text: string; matcher?: RegExp }): JSX.Element {
  const pieces = matcher ? text.split(new RegExp(`(${matcher.source})`, matcher.flags)) : [text];
  return <>{pieces.map((piece, i) => (i % 2 ? <mark key={i}>{piece}</mark> : piece))}</>;
}
