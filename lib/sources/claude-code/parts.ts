// Converts Claude Code's stored parts to blocks.

import { field, listField, numberField, textField } from "../../connection/fields";
import type { Block, BlockContent } from "../../transcript/blocks";
import type { SourcePart } from "../../transcript/raw";
import { addedText, isOfSessionStart, readUserText } from "../jsonl/claude-code-prompts";
import type { Info, PartData } from "./shapes";
import { attachmentOf, readProviderCall, readToolCall } from "./tool-call";

type Content = BlockContent & Pick<Block, "added" | "ignored">;

function readLine(line: unknown): Content | undefined {
  const at = (...path: string[]): string | undefined => textField(line, ...path);
  switch (at("subtype") ?? at("attachment", "type")) {
    case "compact_boundary": {
      const cause = at("compactMetadata", "trigger") === "manual" ? "request" : "automatic";
      return { type: "compaction", cause, tailStartId: at("compactMetadata", "preservedSegment", "headUuid") };
    }
    case "api_error": {
      const reason = at("error", "formatted") ?? `${numberField(line, "error", "status") ?? "The request"} failed`;
      return { type: "note", of: "retry", reason, attempt: numberField(line, "retryAttempt") };
    }
    case "model_fallback":
      return { type: "note", of: "switch", what: "model", to: at("fallbackModel") ?? "" };
    case "local_command":
      return { ...addedText(at("content") ?? ""), ignored: true };
    case "hook_additional_context": {
      const texts = listField(line, "attachment", "content").filter((text) => typeof text === "string");
      return { type: "recalled", text: texts.join("\n"), added: true };
    }
    case "file":
      return {
        type: "attachment",
        name: at("attachment", "displayPath"),
        url: `file://${at("attachment", "filename")}`,
      };
    default:
      return undefined;
  }
}

function readText(info: Info | null, id: string, text: string): Block[] {
  const line = field(info, "line");
  if (info?.role === "assistant" || field(line, "isCompactSummary")) return [{ type: "text", id, text }];
  return readUserText(id, text, line, info?.role !== "other");
}

/** The provider runs some tools itself, such as the advisor. Their calls and results are blocks of one answer. */
const isProviderCall = (data: PartData): boolean => /^\w+_tool_use$/.test(textField(data, "block", "type") ?? "");
const answersCall = (result: PartData, call: PartData): boolean =>
  isProviderCall(call) && field(result, "block", "tool_use_id") === field(call, "block", "id");

function readPart(data: PartData, parts: readonly SourcePart<PartData>[]): Content | undefined {
  const { block } = data;
  const type = textField(block, "type");
  if (isProviderCall(data))
    return { type: "tool", call: readProviderCall(data, parts.find((part) => answersCall(part.data, data))?.data) };
  if (type?.endsWith("_tool_result") && parts.some((part) => answersCall(data, part.data))) return undefined;
  switch (type) {
    case undefined:
      // Format 6 attached a session-start recall to the previous prompt. That part is hidden, because the recall is now
      // stored with the next one.
      return isOfSessionStart(data.line) && !data.early ? undefined : readLine(data.line);
    case "thinking":
    case "redacted_thinking":
      return { type: "reasoning", text: textField(block, "thinking") ?? "" };
    case "tool_use":
      return { type: "tool", call: readToolCall(data) };
    case "image":
    case "document":
      return { type: "attachment", ...attachmentOf(block) };
    default:
      return { type: "unknown", name: type, text: textField(block, "text") ?? "", raw: block };
  }
}

export const readBlocks = (info: Info | null, parts: readonly SourcePart<PartData>[]): Block[] =>
  parts.flatMap(({ id, data }) => {
    if (field(data, "block", "type") === "text") return readText(info, id, textField(data, "block", "text") ?? "");
    const content = readPart(data, parts);
    return content ? { ...content, id } : [];
  });
