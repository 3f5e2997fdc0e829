// The content of an expanded tool call.
import type { JSX } from "preact";
import { type Section, sectionsOf } from "../../lib/format/call-sections";
import { ansi, diffLines } from "../../lib/format/terminal";
import type { ToolCall } from "../../lib/transcript/blocks";
import { Code, Markdown, TextBox } from "./pieces";

function Body({ section: { kind, text, language = "" } }: { section: Section }): JSX.Element {
  if (kind === "markdown") return <Markdown text={text} />;
  if (kind === "code") return <Code text={text} language={language} />;
  return <TextBox text={text} render={kind === "diff" ? diffLines : ansi} />;
}

function SectionView({ section }: { section: Section }): JSX.Element {
  const label = section.label && <span class="dim">{section.label}:</span>;
  if (section.kind === "field")
    return (
      <p class="break">
        {label} <code data-text>{section.text}</code>
      </p>
    );
  return (
    <>
      {label}
      <Body section={section} />
    </>
  );
}

export function CallInside({ call }: { call: ToolCall }): JSX.Element {
  const sections = sectionsOf(call);
  if (sections.length === 0) return <p class="dim">It has no input or output of text.</p>;
  return (
    <>
      {sections.map((section, i) => (
        <SectionView key={i} section={section} />
      ))}
    </>
  );
}
