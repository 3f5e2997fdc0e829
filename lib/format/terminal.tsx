// Renders terminal output and diffs as vnodes.
import Anser from "anser";
import type { ComponentChild } from "preact";
import { TITLES_AND_LINKS } from "./ansi";

/** The eight ANSI colours come from the page's theme, so that they are readable in light and dark. */
export function ansi(text: string): ComponentChild {
  if (!text.includes("\x1b")) return text;
  return Anser.ansiToJson(text.replace(TITLES_AND_LINKS, ""), { use_classes: true, remove_empty: true }).map(
    ({ content, fg, bg, decorations }, i) => (
      <span
        key={i}
        class={[(fg ?? bg)?.replace("bright-", ""), ...decorations.map((name) => `ansi-${name}`)].join(" ").trim()}
      >
        {content}
      </span>
    ),
  );
}

const LINE_KINDS = new Map([
  ["+", "added"],
  ["-", "removed"],
  ["@", "hunk"],
]);

/** Colours each line by its first character, which also suits a patch that was cut off. */
export function diffLines(diff: string): ComponentChild {
  return diff
    .trimEnd()
    .split("\n")
    .map((line, i) => <span key={i} class={`line ${LINE_KINDS.get(line.charAt(0)) ?? ""}`}>{`${line}\n`}</span>);
}
