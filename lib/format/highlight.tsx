// Loaded only when a page first shows code.
import bash from "highlight.js/lib/languages/bash";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import type { ComponentChild } from "preact";

const lowlight = createLowlight({
  bash,
  css,
  diff,
  go,
  java,
  javascript,
  json,
  python,
  rust,
  sql,
  typescript,
  xml,
  yaml,
});
/** Longer code would hold up the page. */
const LONGEST = 20_000;

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function toVnode(node: Node): ComponentChild {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return <span class={[node.properties.className].flat().join(" ")}>{node.children.map(toVnode)}</span>;
}

export function highlight(code: string, language: string): ComponentChild {
  const name = language.toLowerCase().replace(/^(shell|console)$/, "bash");
  return code.length <= LONGEST && lowlight.registered(name)
    ? lowlight.highlight(name, code).children.map(toVnode)
    : code;
}
