// Converts a message's stored parts to blocks.

import type { Block } from "./blocks";
import { type Interpreter, PROGRESS } from "./interpreter";
import type { Chunk, StreamedText } from "./message";
import { withQuotationsApart } from "./quoted-blocks";
import type { Part, Raw } from "./raw";

export const isFinished = (interpreter: Interpreter, data: Raw): boolean =>
  interpreter.progress(data) === PROGRESS.finished;

/** Whether more text may still be streamed into the part. */
export const isStreaming = (interpreter: Interpreter, data: Raw): boolean =>
  interpreter.streamedText?.(data) !== undefined && !isFinished(interpreter, data);

/** The parts with their streamed text in place. `chunks` are in key order. */
export function withStreamedText(
  interpreter: Interpreter,
  parts: Part[],
  streams: readonly StreamedText[],
  chunks: readonly Chunk[],
): Part[] {
  if (streams.length === 0) return parts;
  return parts.map((part) => {
    const stream = streams.find(({ partId }) => partId === part.id);
    if (!stream) return part;
    const stored = chunks.filter((chunk) => chunk.partId === stream.partId && chunk.n < stream.chunks);
    const text =
      (interpreter.streamedText?.(part.data) ?? "") + stored.map((chunk) => chunk.text).join("") + stream.tail;
    return { ...part, data: interpreter.withStreamedText?.(part.data, text) ?? part.data };
  });
}

/** The interpreter's blocks, with the flags that Keptlog keeps on each part copied onto them. */
export function blocksOf(interpreter: Interpreter, info: Raw | null, parts: readonly Part[]): Block[] {
  const flagged = new Map(
    parts.filter((part) => part.removed || part.gapped || part.untyped).map((part) => [part.id, part]),
  );
  return interpreter.blocks(info, parts).flatMap((block) => {
    const part = flagged.get(block.id);
    return withQuotationsApart(
      part ? { ...block, removed: part.removed, gapped: part.gapped, untyped: part.untyped } : block,
    );
  });
}
