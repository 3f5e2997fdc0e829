// Converts Codex's stored parts to blocks.

import { field, listField, textField } from "../../connection/fields";
import type { Block, BlockContent } from "../../transcript/blocks";
import { addedBlockId } from "../../transcript/blocks";
import type { SourcePart } from "../../transcript/raw";
import { wrappedEndOf } from "../../transcript/wrappers";
import { readImportedPrompt } from "../jsonl/claude-code-prompts";
import { planBlock, promptBlocks } from "../jsonl/records";
import {
  addedLengthOf,
  commandOf,
  END_OF_IMPORT,
  INJECTED_TAGS,
  isImportedCall,
  isImportedTurn,
  isOfSessionStart,
  isPlan,
  withoutImportNotes,
} from "./injected";
import type { Info, PartData } from "./shapes";
import { isShownByItems, readToolCall, textOf, wasAborted } from "./tool-call";

type Content = BlockContent & Pick<Block, "added">;

function readAttachment(content: unknown): Content {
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
  const isEncrypted = listField(payload, "content").some((piece) => field(piece, "encrypted_content"));
  return { type: "text", text: isEncrypted ? `${text}(encrypted by the provider)` : text, added: true };
}

function readSaid(line: unknown): Content {
  const payload = field(line, "payload");
  if (field(line, "type") === "compacted") return { type: "compaction", cause: "automatic" };
  if (field(line, "type") === "response_item") return readResponse(payload);
  if (field(payload, "item")) return readItem(field(payload, "item"));
  const text = textField(payload, "message") ?? textField(payload, "text") ?? "";
  return { type: field(payload, "type") === "agent_reasoning" ? "reasoning" : "text", text };
}

/** `isCutShort` means that the user stopped the call that this part belongs to. */
function readPart(data: PartData, isCutShort: boolean): Content | undefined {
  if (data.content) return readAttachment(data.content);
  if (data.said) return readSaid(data.said);
  if ((!data.call && !data.item) || isShownByItems(data)) return undefined;
  const call = readToolCall(data, isCutShort);
  // A shell command that the user ran is not the agent's work.
  return field(data, "item", "payload", "item", "source") === "user_shell"
    ? { type: "tool", call, added: true }
    : { type: "tool", call };
}

export function readPrompt(id: string, text: string): Block[] {
  if (isPlan(text)) return [planBlock(id, text)];
  const command = commandOf(text);
  if (!command) return promptBlocks(id, text, addedLengthOf(text), wrappedEndOf(text, INJECTED_TAGS));
  return [
    { type: "text", id, text: command },
    { type: "text", id: addedBlockId(id), text, added: true },
  ];
}

export function readBlocks(info: Info | null, parts: readonly SourcePart<PartData>[]): Block[] {
  let isCutShort = false;
  let scriptCallId: string | undefined;
  const blocks = parts.flatMap(({ id, data }): Block[] => {
    const typed = textField(data, "content", "text");
    if (typed !== undefined)
      return isImportedTurn(info?.turnId) ? readImportedPrompt(id, withoutImportNotes(typed)) : readPrompt(id, typed);
    if (data.call) {
      isCutShort = wasAborted(data);
      scriptCallId = data.covered ? textField(data, "call", "payload", "call_id") : undefined;
    }
    const content = readPart(data, isCutShort);
    if (content?.type === "tool" && !data.call) content.call.scriptCallId = scriptCallId;
    // Format 6 attached a session-start recall to the previous prompt. That part is hidden, because the recall is now
    // stored with the next one.
    if (content?.type === "recalled" && isOfSessionStart(content.text) && !data.early) return [];
    return content ? [{ ...content, id }] : [];
  });
  const isEnd = (block: Block): boolean => block.type === "text" && block.text === END_OF_IMPORT;
  if (!isImportedTurn(info?.turnId) && !(info?.role === "assistant" && blocks.some(isEnd))) return blocks;
  return blocks.map((block) => {
    const added = block.added || isEnd(block) || (block.type === "text" && isImportedCall(block.text));
    const words = block.type === "text" && { text: withoutImportNotes(block.text) };
    return { ...block, ...words, added, fromOtherAgent: true };
  });
}
