// The components that blocks are rendered with.

import { signal } from "@preact/signals";
import { type ComponentChild, type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { markdown } from "../../lib/format/markdown";
import { bytes } from "../../lib/format/units";
import { type Attachment, SAFE_IMAGE_URL } from "../../lib/transcript/blocks";
import { CopyButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { Scrolling } from "../ui/scrolling";
import { HugeText } from "./huge";
import { Picture } from "./picture";
import type { SearchTarget } from "./use-match-highlights";

/** The current find in this message. A collapsed section that contains the match expands automatically. */
export const SearchTargetContext = createContext<SearchTarget | undefined>(undefined);

/** If true, sections are expanded until the reader closes them. */
export const Unfolded = createContext(false);

interface DisclosureProps {
  summary: ComponentChildren;
  /** Returns every piece of text inside the section. */
  pieces: () => string[];
  children: () => ComponentChildren;
  class?: string;
}

/** A collapsed line that expands. Its content is not rendered until then. */
export function Disclosure({ summary, pieces, children, class: name = "" }: DisclosureProps): JSX.Element {
  const [searchTarget, unfolded] = [useContext(SearchTargetContext), useContext(Unfolded)];
  // The reader's choice lasts until they search for something else, or change the depth.
  const [chosen, setChosen] = useState<{ open: boolean; searchTarget?: SearchTarget; unfolded: boolean }>();
  const containsMatch = !!searchTarget && pieces().some((piece) => piece.search(searchTarget.matcher) >= 0);
  const isChoiceCurrent = chosen?.unfolded === unfolded && (!containsMatch || chosen.searchTarget === searchTarget);
  const open = isChoiceCurrent ? chosen.open : containsMatch || unfolded;
  return (
    <details
      class={`disclosure ${name}`}
      open={open}
      onToggle={(event) => event.currentTarget.open !== open && setChosen({ open: !open, searchTarget, unfolded })}
    >
      <summary>
        <Icon name="right" />
        {summary}
      </summary>
      {open && <div class="stack">{children()}</div>}
    </details>
  );
}

function Huge({ text, children }: { text: string; children: (shown: string) => ComponentChild }): JSX.Element {
  return (
    <HugeText text={text} searchTarget={useContext(SearchTargetContext)}>
      {(shown) => <div data-text>{children(shown)}</div>}
    </HugeText>
  );
}

export const Verbatim = ({ text }: { text: string }): JSX.Element => (
  <Huge text={text}>{(shown) => <p class="verbatim">{shown}</p>}</Huge>
);

export function AttachmentView({ attachment: { name, mime, url } }: { attachment: Attachment }): JSX.Element {
  return (
    <div class="attachment break">
      <Icon name="file" /> {name ? <bdi data-text>{name}</bdi> : "attachment"}{" "}
      <span class="dim">
        {mime} · {url.startsWith("data:") ? bytes(url.length * 0.75) : url}
      </span>
      {SAFE_IMAGE_URL.test(url) && <Picture url={url} name={name ?? "a picture"} />}
    </div>
  );
}

export function TextBox({
  text,
  render = (shown) => shown,
}: {
  text: string;
  render?: (shown: string) => ComponentChild;
}): JSX.Element {
  return (
    <Huge text={text}>
      {(shown) => (
        <div class="code">
          <Scrolling>{render(shown)}</Scrolling>
          <CopyButton label="Copy" text={() => text} />
        </div>
      )}
    </Huge>
  );
}

type Highlight = (code: string, language: string) => ComponentChild;

/** The loaded highlighter for each language. */
const highlighters = signal<ReadonlyMap<string, Highlight>>(new Map());

async function loadHighlighter(language: string): Promise<void> {
  const common = await import("../../lib/format/highlight");
  const { highlight } = common.hasGrammar(language) ? common : await import("../../lib/format/highlight-more");
  if (!highlighters.value.has(language)) highlighters.value = new Map(highlighters.value).set(language, highlight);
}

export function Code({ text, language }: { text: string; language: string }): JSX.Element {
  const highlight = highlighters.value.get(language);
  useEffect(() => {
    if (language && !highlight) loadHighlighter(language).catch(console.error);
  }, [language]);
  return useMemo(
    () => <TextBox text={text} render={(shown) => highlight?.(shown, language) ?? shown} />,
    [text, language, highlight],
  );
}

export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(
    () => (
      <Huge text={text}>
        {(shown) => markdown(shown, (code, language) => <Code text={code} language={language} />)}
      </Huge>
    ),
    [text],
  );
}
