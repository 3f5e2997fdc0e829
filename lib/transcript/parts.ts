import { field, textField } from "../connection/fields";
import type { PartData } from "../sources/opencode-1/shapes";
import type { Chunk, Part, Stream } from "./records";

export const isStreamed = (data: PartData): boolean => data.type === "text" || data.type === "reasoning";

/** An attachment that is safe to show. Not SVG, which is a document. */
export const PICTURE = /^data:image\/(?:png|jpeg|gif|webp);base64,/;

const FINISHED = 2;

/** How far a part has come. A copy that has come less far is an old one. */
export function progress(data: PartData): number {
  if (data.type === "tool")
    return data.state?.status === "pending" ? 0 : data.state?.status === "running" ? 1 : FINISHED;
  return isStreamed(data) && data.time && data.time.end == null ? 0 : FINISHED;
}

export const isFinished = (data: PartData): boolean => progress(data) === FINISHED;

/** Why a tool call failed. The engine calls a command "completed" whatever its exit code. */
export function toolFailure(data: PartData): string | undefined {
  if (data.type !== "tool") return undefined;
  if (data.state?.status === "error") return textField(data.state, "error") ?? "failed";
  const exit = field(data.state, "metadata", "exit");
  return typeof exit === "number" && exit !== 0 ? `exit ${exit}` : undefined;
}

export function toolOutput(data: PartData): string {
  const { state } = data;
  return textField(state, "output") ?? textField(state, "error") ?? textField(state, "metadata", "output") ?? "";
}

/** Ids of the parts in steps that the engine gave up and began again. A tool that ran to its end still happened. */
export function abandoned(parts: readonly Part[]): Set<string> {
  const ids = new Set<string>();
  let step: PartData[] | undefined;
  for (const { data } of parts) {
    if (data.type === "step-start") {
      for (const old of step ?? []) if (isStreamed(old) || !isFinished(old)) ids.add(old.id);
      step = [];
    } else if (data.type === "step-finish") step = undefined;
    else step?.push(data);
  }
  return ids;
}

/** The parts with their streamed text in place. `chunks` are in key order. */
export function withStreamedText(parts: Part[], streams: readonly Stream[], chunks: readonly Chunk[]): Part[] {
  if (streams.length === 0) return parts;
  return parts.map((part) => {
    const stream = streams.find((s) => s.partId === part.data.id);
    if (!stream) return part;
    const stored = chunks.filter((chunk) => chunk.partId === stream.partId && chunk.n < stream.chunks);
    const text = (part.data.text ?? "") + stored.map((chunk) => chunk.text).join("") + stream.tail;
    return { ...part, data: { ...part.data, text } };
  });
}
