// The pieces that blocks are shown with.
import { signal } from "@preact/signals";
import { type ComponentChild, type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { markdown } from "../../lib/format/markdown";
import { CopyButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { Scrolling } from "../ui/scrolling";
import { HugeText } from "./huge";

/** What the reader is looking for in this message. Whatever holds it opens by itself. */
export const Sought = createContext<RegExp | undefined>(undefined);

function useHolds(text: () => string): boolean {
  const sought = useContext(Sought);
  return sought !== undefined && text().search(sought) >= 0;
}

interface DisclosureProps {
  summary: ComponentChildren;
  /** All that is inside, as text. */
  text: () => string;
  children: () => ComponentChildren;
  class?: string;
}

/** One line that opens. What is inside is not rendered until then. */
export function Disclosure({ summary, text, children, class: name = "" }: DisclosureProps): JSX.Element {
  const [chosen, setChosen] = useState<boolean>();
  const holds = useHolds(text);
  const open = chosen ?? holds;
  return (
    <details
      class={`disclosure ${name}`}
      open={open}
      onToggle={(event) => event.currentTarget.open !== open && setChosen(!open)}
    >
      <summary>
        <Icon name="right" />
        {summary}
      </summary>
      {open && <div class="stack">{children()}</div>}
    </details>
  );
}

export function Huge({ text, children }: { text: string; children: (shown: string) => ComponentChild }): JSX.Element {
  return (
    <HugeText text={text} sought={useContext(Sought)}>
      {children}
    </HugeText>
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

const highlighter = signal<(code: string, language: string) => ComponentChild>();

export function Code({ text, language }: { text: string; language: string }): JSX.Element {
  const highlight = highlighter.value;
  useEffect(() => {
    if (language && !highlight)
      import("../../lib/format/highlight").then((module) => (highlighter.value = module.highlight), console.error);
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
