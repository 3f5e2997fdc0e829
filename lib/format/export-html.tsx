// A session as one page that runs nothing and loads nothing.

import type { JSX } from "preact";
import { renderToString } from "preact-render-to-string";
import { titleOf } from "../transcript/records";
import { type Block, blocksOf, messageFacts, sessionFacts, type Writer } from "./export-blocks";
import style from "./export-html.css?inline";
import { highlight } from "./highlight";
import { markdown } from "./markdown";
import { speakerOf } from "./parts-shown";
import { diffLines } from "./terminal";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const code = (text: string, language: string): JSX.Element => (
  <pre>{language === "diff" ? diffLines(text) : highlight(text, language)}</pre>
);

function render(block: Block): JSX.Element {
  switch (block.kind) {
    case "prompt":
      return <p>{block.text}</p>;
    case "markdown":
      return markdown(block.text, code);
    case "note":
      return <p class="note">{block.text}</p>;
    case "picture":
      return <img src={block.url} alt={`Attached: ${block.name}`} />;
    case "code":
      return code(block.text, block.language);
    case "details":
      return (
        <details>
          <summary>
            <strong>{block.label}</strong> <code>{block.detail}</code>
          </summary>
          {block.blocks.map(render)}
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
        <p class="facts">{sessionFacts(session)}</p>
      </header>,
    ),
  message(exported, session) {
    const { message } = exported;
    return `${renderToString(
      <article id={message.id} class={speakerOf(message) === "You" ? "user" : undefined}>
        <h2>
          {speakerOf(message)} <span class="facts">{messageFacts(message, session)}</span>
        </h2>
        {blocksOf(exported).map(render)}
      </article>,
    )}\n`;
  },
  close: "",
});
