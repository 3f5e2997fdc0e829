// Converts OpenCode 1's parts to blocks.

import { textField } from "../../../connection/fields";
import type { Block, BlockContent } from "../../../transcript/blocks";
import { PROGRESS, type Progress } from "../../../transcript/interpreter";
import type { SourcePart } from "../../../transcript/raw";
import { isOnlyRecalled } from "../../../transcript/tagged-spans";
import { readError } from "./facts";
import type { PartData } from "./shapes";
import { attachmentOf, readToolCall, toolProgress } from "./tool-call";

/** Part types with no content to show. */
const BOOKKEEPING = new Set(["step-start", "step-finish", "snapshot"]);

export const isStreamed = (data: PartData): boolean => data.type === "text" || data.type === "reasoning";

/** A prompt's text has no `time`, and is finished when it arrives. */
export function partProgress(data: PartData): Progress {
  if (data.type === "tool") return toolProgress(data.state);
  return isStreamed(data) && data.time && data.time.end == null ? PROGRESS.begun : PROGRESS.finished;
}

/**
 * The ids of the parts in steps that the engine abandoned and retried. A tool call that finished is not included,
 * because it did happen.
 */
function abandonedIn(parts: readonly SourcePart<PartData>[]): Set<string> {
  const ids = new Set<string>();
  let step: PartData[] | undefined;
  for (const { data } of parts) {
    if (data.type === "step-start") {
      for (const old of step ?? []) if (isStreamed(old) || partProgress(old) !== PROGRESS.finished) ids.add(old.id);
      step = [];
    } else if (data.type === "step-finish") step = undefined;
    else step?.push(data);
  }
  return ids;
}

function compactionOf({ overflow, auto, tail_start_id }: PartData): BlockContent {
  const unasked = overflow ? "overflow" : "automatic";
  return { type: "compaction", cause: overflow || auto ? unasked : "request", tailStartId: tail_start_id ?? undefined };
}

function readPart(data: PartData): BlockContent {
  const text = data.text ?? "";
  switch (data.type) {
    case "text":
      return data.synthetic && isOnlyRecalled(text) ? { type: "recalled", text } : { type: "text", text };
    case "reasoning":
      return { type: "reasoning", text };
    case "tool":
      return { type: "tool", call: readToolCall(data) };
    case "file":
      return { type: "attachment", ...attachmentOf(data) };
    case "agent":
      return { type: "delegation", to: textField(data, "name") ?? "", text: "" };
    case "subtask": {
      const [to = "", title, task = ""] = ["agent", "description", "prompt"].map((key) => textField(data, key));
      return { type: "delegation", to, title, text: task };
    }
    case "compaction":
      return compactionOf(data);
    case "retry": {
      const attempt = typeof data.attempt === "number" ? data.attempt : undefined;
      return { type: "note", of: "retry", reason: readError(data.error).message, attempt };
    }
    case "patch":
      return {
        type: "note",
        of: "changed files",
        files: [data.files ?? []].flat().filter((file) => typeof file === "string"),
      };
    default: {
      const summary = data.text ?? textField(data, "filename") ?? textField(data, "prompt") ?? "";
      return { type: "unknown", name: data.type, text: summary, raw: data.raw ?? data };
    }
  }
}

export function readBlocks(parts: readonly SourcePart<PartData>[]): Block[] {
  const abandoned = abandonedIn(parts);
  return parts
    .filter(({ data }) => !BOOKKEEPING.has(data.type))
    .map(({ id, data }) => ({
      ...readPart(data),
      id,
      added: !!data.synthetic,
      ignored: !!data.ignored,
      abandoned: abandoned.has(id),
    }));
}
