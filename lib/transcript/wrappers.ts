// Programs write into the user's place in a conversation, mostly inside tags of their own.

import type { MessageFacts } from "./facts";
import type { SessionId } from "./ids";

const OPENING_TAG = /\s*<([A-Za-z][\w:.-]{0,63})(?:\s[^<>]{0,2000}?)?(\/?)>/y;
/** More than any program puts side by side. */
const MOST_ELEMENTS = 50;

/** What a program wraps may quote the closing tag, so it is the last one before the next element of that name. */
function closingTagOf(text: string, name: string, from: number): number {
  const first = text.indexOf(`</${name}>`, from);
  const next = first < 0 ? -1 : text.indexOf(`<${name}`, first);
  return text.lastIndexOf(`</${name}>`, next < 0 ? text.length : next);
}

/** The elements that a text begins with, for as long as their names are `wanted`, and where the last ends. */
function leadingElements(text: string, wanted: (name: string) => boolean): { names: string[]; end: number } {
  const found = { names: [] as string[], end: 0 };
  while (found.names.length < MOST_ELEMENTS) {
    OPENING_TAG.lastIndex = found.end;
    const [tag, name, selfClosing] = OPENING_TAG.exec(text) ?? [];
    if (!tag || !name || !wanted(name)) break;
    const closing = selfClosing ? "" : `</${name}>`;
    const at = selfClosing ? found.end + tag.length : closingTagOf(text, name, found.end);
    if (at < found.end + tag.length) break;
    found.names.push(name);
    found.end = at + closing.length;
  }
  return found;
}

/** How long the start of a text is that lies in tags with these names. */
export const wrappedStartOf = (text: string, names: RegExp): number =>
  leadingElements(text, (name) => names.test(name)).end;

/** Where the end of a text begins that lies in tags with these names, on lines of their own. */
export function wrappedEndOf(text: string, names: RegExp): number {
  let start = text.length;
  for (let count = 0; count < MOST_ELEMENTS; count++) {
    const before = text.slice(0, start).trimEnd();
    const name = before.slice(-70).match(/<\/([\w:.-]+)>$/)?.[1];
    const at = name && names.test(name) ? before.lastIndexOf(`\n<${name}`) : -1;
    if (at < 0) break;
    start = at;
  }
  return start;
}

/** People paste these as code. */
const MARKUP =
  /^(?:html|head|body|div|span|p|a|b|i|img|svg|path|script|style|link|meta|form|input|button|table|tr|td|ul|ol|li|h[1-6]|section|nav|header|footer|main|pre|code|iframe|template)$/i;
/** How programs open the instructions that they give a model. */
const ROLE_SENTENCE = /^You are (?:an?|the) [^\n.,:]{1,60}/;

/**
 * What leaves open whether a person wrote a prompt: an unknown tag around all of it, or, from a script, an opening that
 * gives the model a role. `texts` are those that would be sent.
 */
export function wrapperOf(texts: readonly string[], { enteredBy }: MessageFacts): string | undefined {
  if (enteredBy === "person") return undefined;
  const text = texts.join("\n").trim();
  const { names, end } = leadingElements(text, (name) => !MARKUP.test(name));
  if (names[0] && end === text.length) return `<${names[0]}>`;
  return enteredBy === "script" ? text.match(ROLE_SENTENCE)?.[0] : undefined;
}

/** A prompt that waits for the user's word on its wrapper. */
export interface WrapperQuestion {
  wrapper: string;
  sessionId: SessionId;
  messageId: string;
  since: number;
}
