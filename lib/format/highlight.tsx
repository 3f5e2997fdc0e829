// Loaded only when a page first shows code.
import bash from "highlight.js/lib/languages/bash";
import diff from "highlight.js/lib/languages/diff";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import { createLowlight } from "lowlight";
import type { ComponentChild } from "preact";

export const lowlight = createLowlight({ bash, diff, javascript, json, python, typescript, xml });
/** Highlighting longer code would block the page. */
const MAX_LENGTH = 20_000;

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function toVnode(node: Node): ComponentChild {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return <span class={[node.properties.className].flat().join(" ")}>{node.children.map(toVnode)}</span>;
}

const nameOf = (language: string): string => language.toLowerCase().replace(/^(shell|console)$/, "bash");

export const hasGrammar = (language: string): boolean => lowlight.registered(nameOf(language));

export function highlight(code: string, language: string): ComponentChild {
  return code.length <= MAX_LENGTH && hasGrammar(language)
    ? lowlight.highlight(nameOf(language), code).children.map(toVnode)
    : code;
}
