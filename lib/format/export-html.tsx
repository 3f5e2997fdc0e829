// A session as one page that runs nothing and loads nothing.

import type { JSX } from "preact";
import { renderToString } from "preact-render-to-string";
import { titleOf } from "../transcript/records";
import style from "./export-html.css?inline";
import { highlight } from "./highlight";
import { markdown } from "./markdown";
import { messageByline, type Passage, passagesOf, sessionByline, type Writer } from "./passages";
import { speakerOf } from "./shown";
import { diffLines } from "./terminal";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const code = (text: string, language: string): JSX.Element => (
  <pre>{language === "diff" ? diffLines(text) : highlight(text, language)}</pre>
);

function render(passage: Passage): JSX.Element {
  switch (passage.kind) {
    case "prompt":
      return <p>{passage.text}</p>;
    case "markdown":
      return markdown(passage.text, code);
    case "note":
      return <p class="note">{passage.text}</p>;
    case "picture":
      return <img src={passage.url} alt={`Attached: ${passage.name}`} />;
    case "code":
      return code(passage.text, passage.language);
    case "details":
      return (
        <details>
          <summary>
            <strong>{passage.label}</strong> <code>{passage.detail}</code>
          </summary>
          {passage.inside.map(render)}
        </details>
      );
  }
}

/** What goes before the first session. Browsers close the body by themselves. */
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

export const htmlWriter = (): Writer => ({
  open: (session) =>
    renderToString(
      <header>
        <h1>{titleOf(session)}</h1>
        <p class="facts">{sessionByline(session)}</p>
      </header>,
    ),
  message(exported, session) {
    const { message } = exported;
    return `${renderToString(
      <article id={message.id} class={speakerOf(message) === "You" ? "user" : undefined}>
        <h2>
          {speakerOf(message)} <span class="facts">{messageByline(message, session)}</span>
        </h2>
        {passagesOf(exported).map(render)}
      </article>,
    )}\n`;
  },
  close: "",
});
