// What OpenViking's addresses of memories mean, and where they stand in a recall.
import type { MemoryPlace, Recalled } from "../memories";

/** Points at a value in the vault. */
export const PLACEHOLDER = /\{\{ov_privacy:[^{}]*\}\}/g;

const MEMORY = /^viking:\/\/user\/[^/]+\/(?:peers\/([^/]+)\/)?memories\/(.+?)\/?$/s;

/** Undefined for anything else, such as a resource, or the dot file that holds a folder's summary. */
export function placeOf(uri: string): MemoryPlace | undefined {
  const [, peer, path] = uri.match(MEMORY) ?? [];
  const steps = path?.split("/") ?? [];
  if (!path || steps.some((step) => step.startsWith("."))) return undefined;
  const [kind = "", name = ""] = [steps[0], steps.at(-1)].map((step) => step?.replace(/\.md$/, ""));
  return { peer, kind, name, isFolder: !path.endsWith(".md") };
}

const ESCAPED: Record<string, string> = { "&amp;": "&", "&quot;": '"', "&lt;": "<" };

/** The server escapes these tags within a memory's text. Older plugins write no elements, and only name addresses. */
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
