// Exports a session as Markdown. Viewers run HTML and load images, so anything that could do either is escaped.

import { Lexer, type Token, walkTokens } from "marked";
import { titleOf } from "../transcript/session";
import type { Depth } from "./depth";
import { isTooSlow, safeHref } from "./markdown";
import { createHeadings, type Passage, passagesOf, sessionByline, type Writer } from "./passages";

const escaped = (text: string): string => text.replace(/[\\`*_[\]<>&!|~#$]/g, "\\$&");
/** Text as one line of Markdown that shows exactly that text. */
export const oneLine = (text: string): string => escaped(text.replace(/\s+/g, " ").trim());

function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language.match(/^[\w+#-]*/)?.[0]}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** Text that our lexer treats as plain, but another Markdown parser might not. */
const LOOKS_LIKE_MARKUP = /<[a-z/!?]|!\[|\]\(|\]:/i;

function isActive(token: Token): boolean {
  let active = false;
  void walkTokens([token], (inner) => {
    if (inner.type === "link") active ||= !safeHref(inner.href) || /^\[.*\]$/s.test(inner.raw);
    else if (inner.type === "text") active ||= !inner.tokens && LOOKS_LIKE_MARKUP.test(inner.raw);
    else active ||= ["html", "image", "def"].includes(inner.type);
  });
  return active;
}

function inertBlock(token: Token): string {
  // The fence is rewritten, because an answer that was cut off can leave it open.
  if (token.type === "code") return fenced(token.text, token.lang);
  if (!isActive(token)) return token.raw.trimEnd();
  if (token.type !== "paragraph") return fenced(token.raw.trimEnd());
  const escapedText = (token.tokens ?? []).map((inner) => (isActive(inner) ? escaped(inner.raw) : inner.raw)).join("");
  return Lexer.lex(escapedText).some(isActive) ? fenced(token.raw.trimEnd()) : escapedText;
}

/** Returns Markdown that looks the same, but cannot run or load anything. */
export function inert(text: string): string {
  try {
    const safe = !isTooSlow(text) && Lexer.lex(text).map(inertBlock).filter(Boolean).join("\n\n");
    // Checked again, because blocks can be parsed differently once their neighbours have changed.
    if (safe !== false && !Lexer.lex(safe).some(isActive)) return safe;
  } catch {
    // Nested too deeply for the lexer.
  }
  return fenced(text);
}

function write(passage: Passage): string {
  switch (passage.kind) {
    case "prompt":
    case "markdown":
      return inert(passage.text);
    case "note":
      return `> ${oneLine(passage.text)}`;
    case "picture":
      return `> Attached: ${oneLine(passage.name)}`;
    case "code":
      return fenced(passage.text, passage.language);
    case "details": {
      const label = `**${oneLine(passage.label)}** ${oneLine(passage.detail)}`.trim();
      return [label, ...passage.inside.map(write)]
        .join("\n\n")
        .replace(/\r\n?/g, "\n")
        .split("\n")
        .map((line) => `> ${line}`)
        .join("\n");
    }
  }
}

export function markdownWriter(depth: Depth): Writer {
  const headingOf = createHeadings();
  return {
    open: (session) => `# ${oneLine(titleOf(session))}\n\n${oneLine(sessionByline(session))}\n\n`,
    message(exported, session) {
      const passages = passagesOf(exported, session, depth).map(write);
      const heading = passages.length > 0 && headingOf(exported.message, session);
      const above = heading ? [`## ${heading.speaker}`, `*${oneLine(heading.byline)}*`] : [];
      return [...above, ...passages].map((text) => `${text}\n\n`).join("");
    },
    close: "",
  };
}
