// Exports a session as one HTML page that runs no scripts and loads nothing.

import type { JSX } from "preact";
import { renderToString } from "preact-render-to-string";
import { beginsTurn } from "../transcript/message";
import { titleOf } from "../transcript/session";
import type { Depth } from "./depth";
import style from "./export-html.css?inline";
import { highlight } from "./highlight-more";
import { markdown } from "./markdown";
import { createHeadings, type Passage, passagesOf, sessionByline, type Writer } from "./passages";
import { diffLines } from "./terminal";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const code = (text: string, language: string): JSX.Element => (
  <pre>{language === "diff" ? diffLines(text) : highlight(text, language)}</pre>
);

function render(passage: Passage): JSX.Element {
  switch (passage.kind) {
    case "prompt":
      return <p dir="auto">{passage.text}</p>;
    case "markdown":
      return markdown(passage.text, code);
    case "note":
      return <p class="note">{passage.text}</p>;
    case "picture":
      return <img src={passage.url} alt={`Attached: ${passage.name}`} />;
    case "code":
      return code(passage.text, passage.language);
    case "details": {
      const line = (
        <>
          <strong>{passage.label}</strong> <code>{passage.detail}</code>
        </>
      );
      if (passage.inside.length === 0) return <p class="note">{line}</p>;
      return (
        <details>
          <summary>{line}</summary>
          {passage.inside.map(render)}
        </details>
      );
    }
  }
}

/** The start of the document. No closing tags are written, because browsers close the body themselves. */
export function htmlHead(title: string): string {
  const head = (
    <>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content={POLICY} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>{title}</title>
    </>
  );
  return `<!doctype html>\n<html lang="en"><head>${renderToString(head)}<style>${style}</style></head><body>\n`;
}

export function htmlWriter(depth: Depth): Writer {
  const headingOf = createHeadings();
  return {
    open: (session) =>
      renderToString(
        <header>
          <h1>{titleOf(session)}</h1>
          <p class="facts">{sessionByline(session)}</p>
        </header>,
      ),
    message(exported, session) {
      const { message } = exported;
      const passages = passagesOf(exported, session, depth);
      if (passages.length === 0) return "";
      const heading = headingOf(message, session);
      return `${renderToString(
        <article id={message.id} class={beginsTurn(message) ? "user" : undefined}>
          {heading && (
            <h2>
              {heading.speaker} <span class="facts">{heading.byline}</span>
            </h2>
          )}
          {passages.map(render)}
        </article>,
      )}\n`;
    },
    close: "",
  };
}
