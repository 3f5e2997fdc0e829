// Converts a message of another format to OpenCode 2's, to export a session that began in version 1.

import type { Block, ToolCall } from "../../../transcript/blocks";
import type { MessageFacts } from "../../../transcript/facts";
import type { FullMessage } from "../../../transcript/message";

function stateOf({ input, output, outcome, failure, exitCode, hiddenFailure, edits, subagent }: ToolCall): object {
  const given = { input: typeof input === "object" && input !== null && !Array.isArray(input) ? input : {} };
  const metadata = { exit: exitCode, diff: edits.map(({ patch }) => patch).join("") || undefined, sessionID: subagent };
  if (outcome === "ok" || hiddenFailure || exitCode !== undefined)
    return { status: "completed", ...given, content: [{ type: "text", text: output }], metadata };
  const error = { type: outcome === "failed" ? "tool.execution" : "aborted", message: failure ?? output };
  return { status: "error", ...given, error, metadata };
}

function contentOf(block: Block, created: number): object[] {
  if (block.type === "text" || block.type === "reasoning") return [{ type: block.type, text: block.text }];
  if (block.type !== "tool") return [];
  const { callId: id, name, durationMs = 0 } = block.call;
  return [{ type: "tool", id, name, state: stateOf(block.call), time: { created, completed: created + durationMs } }];
}

function fileOf(block: Block): object[] {
  if (block.type !== "attachment") return [];
  const [, mime, data] = block.url.match(/^data:([^;,]+);base64,(.*)$/) ?? [];
  return data === undefined ? [] : [{ data, mime, name: block.name, source: { type: "inline" } }];
}

function answerOf({ created, completed = created, model, provider, tokens, cost, error, whole }: MessageFacts): object {
  const { input, output, reasoning, cacheRead: read, cacheWrite: write } = tokens ?? {};
  return {
    type: "assistant",
    agent: "build",
    model: { id: model ?? "unknown", providerID: provider ?? "unknown" },
    time: { created, completed },
    ...(whole && {
      finish: error ? "error" : "stop",
      cost,
      tokens: tokens && { input, output, reasoning, cache: { read, write } },
    }),
    error: error && { type: error.aborted ? "aborted" : "unknown", message: error.message },
  };
}

/** Undefined for a message with no content for the model, such as a request for compaction. */
export function converted({ message: { id, about, created }, blocks: all }: FullMessage): object | undefined {
  if (!about) return undefined;
  const blocks = all.filter((block) => !block.removed && !block.abandoned && !block.ignored);
  const textOf = (added: boolean): string =>
    blocks.flatMap((block) => (block.type === "text" && !!block.added === added ? block.text : [])).join("\n\n");
  const [text, time] = [textOf(false), { created }];
  if (about.summary)
    return about.whole && !about.error
      ? { id, time, type: "compaction", status: "completed", reason: "auto", summary: text }
      : undefined;
  if (about.role === "assistant")
    return { id, ...answerOf(about), content: blocks.flatMap((block) => contentOf(block, created)) };
  const files = blocks.flatMap(fileOf);
  if (text || files.length > 0) return { id, time, type: "user", text, files: files.length > 0 ? files : undefined };
  return textOf(true) ? { id, time, type: "synthetic", text: textOf(true) } : undefined;
}
