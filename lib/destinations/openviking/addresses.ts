// Parses OpenViking's memory URIs, and finds them in a recall.
import type { MemoryPlace, Recalled } from "../memories";

/** Matches a reference to a value in the vault. */
export const PLACEHOLDER = /\{\{ov_privacy:[^{}]*\}\}/g;

const MEMORY = /^viking:\/\/user\/[^/]+\/(?:peers\/([^/]+)\/)?memories\/(.+?)\/?$/s;

/** The server writes `identity.md` and `soul.md` by itself, about an assistant's character. */
const USES = new Map<string, MemoryPlace["use"]>([
  ["profile", "always"],
  ["preferences", "always"],
  ["identity", "never"],
  ["soul", "never"],
]);

/** Undefined for anything else, such as a resource, or the dot file that holds a folder's summary. */
export function parseMemoryUri(uri: string): MemoryPlace | undefined {
  const [, peer, path] = uri.match(MEMORY) ?? [];
  const steps = path?.split("/") ?? [];
  if (!path || steps.some((step) => step.startsWith("."))) return undefined;
  const [kind = "", name = ""] = [steps[0], steps.at(-1)].map((step) => step?.replace(/\.md$/, ""));
  return { peer, kind, name, isFolder: !path.endsWith(".md"), use: USES.get(kind) ?? "when relevant" };
}

const ESCAPED: Record<string, string> = { "&amp;": "&", "&quot;": '"', "&lt;": "<", "&gt;": ">" };

/** The server escapes these tags inside a memory's text. Older plugins write no elements, and only list URIs. */
export function recalledIn(context: string): Recalled[] {
  const elements = context.split(/<memory(?= )/).flatMap((piece, i) => {
    const [head, uri] = (i > 0 && piece.match(/^[^<]*? uri="([^"]+)"[^>]*>/)) || [];
    if (!head || !uri) return [];
    const text = head.endsWith("/>") ? "" : (piece.slice(head.length).split("</memory>")[0] ?? "");
    return { uri: uri.replace(/&\w+;/g, (entity) => ESCAPED[entity] ?? entity), text };
  });
  if (elements.length > 0) return elements;
  return (context.match(/viking:\/\/[^\s"'<>()[\]]*[^\s"'<>()[\].,;:]/g) ?? []).map((uri) => ({ uri, text: "" }));
}
