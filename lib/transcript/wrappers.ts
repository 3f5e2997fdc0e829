// Programs insert prompts into a conversation as if the user had typed them, usually wrapped in their own tags.

import type { MessageFacts } from "./facts";
import type { SessionId } from "./ids";

const OPENING_TAG = /\s*<([A-Za-z][\w:.-]{0,63})(?:\s[^<>]{0,2000}?)?(\/?)>/y;
/** More consecutive elements than any program writes. */
const MAX_ELEMENTS = 50;

/** Wrapped text may itself contain the closing tag, so this takes the last one before the next element of that name. */
function closingTagOf(text: string, name: string, from: number): number {
  const first = text.indexOf(`</${name}>`, from);
  const next = first < 0 ? -1 : text.indexOf(`<${name}`, first);
  return text.lastIndexOf(`</${name}>`, next < 0 ? text.length : next);
}

/** The names of the `wanted` elements at the start of a text, and the index at which the last one ends. */
function leadingElements(text: string, wanted: (name: string) => boolean): { names: string[]; end: number } {
  const found = { names: [] as string[], end: 0 };
  while (found.names.length < MAX_ELEMENTS) {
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

/** The length of the leading text that is wrapped in tags with these names. */
export const wrappedStartOf = (text: string, names: RegExp): number =>
  leadingElements(text, (name) => names.test(name)).end;

/**
 * The index at which the trailing text begins that is wrapped in tags with these names, each starting on a new line.
 */
export function wrappedEndOf(text: string, names: RegExp): number {
  let start = text.length;
  for (let count = 0; count < MAX_ELEMENTS; count++) {
    const before = text.slice(0, start).trimEnd();
    const name = before.slice(-70).match(/<\/([\w:.-]+)>$/)?.[1];
    const at = name && names.test(name) ? before.lastIndexOf(`\n<${name}`) : -1;
    if (at < 0) break;
    start = at;
  }
  return start;
}

/** HTML tags, which people paste as code. They do not count as wrappers. */
const MARKUP =
  /^(?:html|head|body|div|span|p|a|b|i|img|svg|path|script|style|link|meta|form|input|button|table|tr|td|ul|ol|li|h[1-6]|section|nav|header|footer|main|pre|code|iframe|template)$/i;
/** The usual opening of a program's instructions to a model. */
const ROLE_SENTENCE = /^You are (?:an?|the) [^\n.,:]{1,60}/;

/**
 * Returns the wrapper of a prompt that a program may have written: an unknown tag around all of it, or a "You are a…"
 * opening in a prompt that came from a script. `texts` are the texts that would be sent.
 */
export function wrapperOf(texts: readonly string[], { enteredBy }: MessageFacts): string | undefined {
  if (enteredBy === "person") return undefined;
  const text = texts.join("\n").trim();
  const { names, end } = leadingElements(text, (name) => !MARKUP.test(name));
  if (names[0] && end === text.length) return `<${names[0]}>`;
  return enteredBy === "script" ? text.match(ROLE_SENTENCE)?.[0] : undefined;
}

/** A prompt that is not sent until the user says whether its wrapper means that a person or a program wrote it. */
export interface WrapperQuestion {
  wrapper: string;
  sessionId: SessionId;
  messageId: string;
  since: number;
}
