// Converts OpenCode 2's parts to blocks.

import { field, textField } from "../../../connection/fields";
import type { Block, BlockContent } from "../../../transcript/blocks";
import { PROGRESS, type Progress } from "../../../transcript/interpreter";
import type { SourcePart } from "../../../transcript/raw";
import { isOnlyRecalled } from "../../../transcript/tagged-spans";
import { DERIVED_PART, type PartData } from "./shapes";
import { attachmentOf, readShell, readToolCall, toolProgress } from "./tool-call";

export const isStreamed = ({ type }: PartData): boolean => type === "text" || type === "reasoning";

/**
 * The engine stores a text only when it ends. So a text is unfinished if it is empty, or if we built it from deltas.
 */
export function partProgress(data: PartData): Progress {
  if (data.type === "tool") return toolProgress(textField(data, "state", "status"));
  if (data.type === DERIVED_PART.body) return toolProgress(textField(data, "body", "status"));
  return isStreamed(data) && (data.partial || !data.text) ? PROGRESS.begun : PROGRESS.finished;
}

/** `partial` is our own field, and is not exported. */
export const withStreamedText = ({ partial: _, ...data }: PartData, text: string): PartData =>
  text ? { ...data, text, partial: true } : { ...data, text };

const unknown = (name: string, raw: unknown): BlockContent => ({
  type: "unknown",
  name,
  text: textField(raw, "text") ?? "",
  raw,
});

/** A message that is neither a prompt, an answer nor a compaction. */
function readBody(body: unknown): BlockContent & Pick<Block, "added"> {
  const at = (...path: string[]): string => textField(body, ...path) ?? "";
  const text = at("text");
  switch (at("type")) {
    case "synthetic":
    case "system":
    case "skill":
      return { type: isOnlyRecalled(text) ? "recalled" : "text", text, added: true };
    case "shell":
      return { type: "tool", call: readShell(body) };
    case "agent-switched":
      return { type: "note", of: "switch", what: "agent", to: at("agent") };
    case "model-switched":
      return { type: "note", of: "switch", what: "model", to: at("model", "id") };
    case "location-switched":
      return {
        type: "note",
        of: "move",
        from: at("previous", "location", "directory"),
        to: at("location", "directory"),
      };
    default:
      return unknown(at("type"), body);
  }
}

function readPart(data: PartData): BlockContent {
  const text = textField(data, "text") ?? "";
  switch (data.type) {
    case "text":
    case DERIVED_PART.prompt:
      return { type: "text", text };
    case "reasoning":
      return { type: "reasoning", text };
    case "tool":
      return { type: "tool", call: readToolCall(data) };
    case DERIVED_PART.file:
      return { type: "attachment", ...attachmentOf(data.file) };
    case DERIVED_PART.recalled:
      return { type: "recalled", text };
    case DERIVED_PART.compaction: {
      const cause = data.reason === "manual" ? "request" : "automatic";
      return { type: "compaction", cause, tailStartId: textField(data, "keepID") };
    }
    case DERIVED_PART.body:
      return readBody(field(data, "body"));
    default:
      return unknown(data.type, data);
  }
}

export const readBlocks = (parts: readonly SourcePart<PartData>[]): Block[] =>
  parts.map(({ id, data }) => ({ ...readPart(data), id }));
