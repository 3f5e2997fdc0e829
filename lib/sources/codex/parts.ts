// What Codex's parts say.

import { field, listField, textField } from "../../connection/fields";
import type { Block, BlockContent } from "../../transcript/blocks";
import type { SourcePart } from "../../transcript/raw";
import { type PartData, REQUEST } from "./shapes";
import { isShownByItems, readToolCall, textOf, wasAborted } from "./tool-call";

type Content = BlockContent & Pick<Block, "added">;

function readContent(content: unknown): Content {
  const text = textField(content, "text");
  if (text !== undefined) return text.endsWith(REQUEST) ? { type: "text", text, added: true } : { type: "text", text };
  const [url, path] = [textField(content, "image_url"), textField(content, "path")];
  if (url || path)
    return { type: "attachment", name: textField(content, "name") ?? path, url: url ?? `file://${path}` };
  return { type: "unknown", name: textField(content, "type") ?? "", text: "", raw: content };
}

function readItem(item: unknown): Content {
  if (field(item, "type") !== "Reasoning")
    return { type: "text", text: textField(item, "text") ?? textOf(field(item, "content"), "") };
  const [summary, raw] = ["summary_text", "raw_content"].map((key) =>
    listField(item, key)
      .filter((text) => typeof text === "string")
      .join("\n\n"),
  );
  return { type: "reasoning", text: summary || raw || "" };
}

function readResponse(payload: unknown): Content {
  const text = textOf(field(payload, "content"));
  if (field(payload, "role") === "developer") return { type: "recalled", text, added: true };
  if (field(payload, "role") === "assistant") return { type: "text", text };
  const isSealed = listField(payload, "content").some((piece) => field(piece, "encrypted_content"));
  return { type: "text", text: isSealed ? `${text}(encrypted by the provider)` : text, added: true };
}

function readSaid(line: unknown): Content {
  const payload = field(line, "payload");
  if (field(line, "type") === "compacted") return { type: "compaction", cause: "automatic" };
  if (field(line, "type") === "response_item") return readResponse(payload);
  if (field(payload, "item")) return readItem(field(payload, "item"));
  const text = textField(payload, "message") ?? textField(payload, "text") ?? "";
  return { type: field(payload, "type") === "agent_reasoning" ? "reasoning" : "text", text };
}

/** `isCutShort`: the user stopped the call that it came of. */
function readPart(data: PartData, isCutShort: boolean): Content | undefined {
  if (data.content) return readContent(data.content);
  if (data.said) return readSaid(data.said);
  if ((!data.call && !data.item) || isShownByItems(data)) return undefined;
  const call = readToolCall(data, isCutShort);
  // The user's own command is not the agent's work.
  return field(data, "item", "payload", "item", "source") === "user_shell"
    ? { type: "tool", call, added: true }
    : { type: "tool", call };
}

export function readBlocks(parts: readonly SourcePart<PartData>[]): Block[] {
  let isCutShort = false;
  return parts.flatMap(({ id, data }) => {
    if (data.call) isCutShort = wasAborted(data);
    const content = readPart(data, isCutShort);
    return content ? { ...content, id } : [];
  });
}
