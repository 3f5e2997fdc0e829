// Merging one message's data under the history floor:
// - nothing moves backwards: a completed message and a finished part beat any unfinished copy;
// - an unfinished copy never shortens text that we saw, and a finished one wins whatever its length;
// - between copies that have come equally far, the new one wins unless it may be `stale`.

import { type MessageInfo, type PartData, withoutDiffs } from "../sources/opencode-1/shapes";
import type { Entry } from "../store/draft/draft";
import { same } from "./digest";
import { isFinished, isStreamed, progress, withStreamedText } from "./parts";
import type { Part } from "./records";

function dropStream(entry: Entry, partId: string): void {
  const { message } = entry;
  const stream = message.streams.find((s) => s.partId === partId);
  for (let n = 0; n < (stream?.chunks ?? 0); n++) entry.spent.push([message.id, partId, n]);
  message.streams = message.streams.filter((s) => s !== stream);
}

/** Moves streamed text into its parts, which stay unfinished. */
export function absorbStreams(entry: Entry): void {
  if (entry.message.streams.length === 0) return;
  entry.parts = withStreamedText(entry.parts, entry.message.streams, entry.chunks);
  for (const { partId } of entry.message.streams) dropStream(entry, partId);
  entry.changed = "parts";
}

/** Returns whether anything changed, as do the other merges. */
export function mergeInfo({ message }: Entry, incoming: MessageInfo, stale: boolean): boolean {
  const info = withoutDiffs(incoming);
  if (message.info) {
    const ahead = Number(info.time.completed != null) - Number(message.info.time.completed != null);
    if (ahead < 0 || (ahead === 0 && stale) || same(message.info, info)) return false;
  }
  message.info = info;
  message.created = info.time.created;
  return true;
}

export function mergePart(entry: Entry, part: Part, incoming: PartData, stale: boolean): boolean {
  const ahead = part.untyped ? 1 : progress(incoming) - progress(part.data);
  if (ahead < 0 || (ahead === 0 && stale)) return false;
  let data = incoming;
  const streamed = entry.message.streams.find((s) => s.partId === data.id)?.length ?? 0;
  const seen = (part.data.text?.length ?? 0) + streamed;
  if (isStreamed(data) && !isFinished(data) && (data.text?.length ?? 0) <= seen) {
    data = { ...data, text: part.data.text };
  } else {
    dropStream(entry, data.id);
    delete part.gapped;
  }
  if (!part.untyped && !part.removed && same(part.data, data)) return false;
  part.data = data;
  delete part.untyped;
  delete part.removed;
  return true;
}

/** Takes a read's parts in its order. A part that only we hold stays behind the one that it followed. */
export function mergeParts(entry: Entry, incoming: PartData[], stale: boolean): boolean {
  const listed = new Set(incoming.map((data) => data.id));
  const held = new Map<string, Part>();
  const onlyOurs = new Map<string | undefined, Part[]>();
  let changed = false;
  let previous: string | undefined;
  for (const part of entry.parts) {
    if (listed.has(part.data.id)) {
      previous = part.data.id;
      held.set(previous, part);
      continue;
    }
    const after = stale && !part.removed ? incoming.at(-1)?.id : previous;
    onlyOurs
      .set(after, onlyOurs.get(after) ?? [])
      .get(after)
      ?.push(part);
    if (!stale && !part.removed) part.removed = changed = true;
  }
  const merged = [...(onlyOurs.get(undefined) ?? [])];
  for (const data of incoming) {
    if (!listed.delete(data.id)) continue;
    const part = held.get(data.id);
    if (!part || mergePart(entry, part, data, stale)) changed = true;
    merged.push(part ?? (isStreamed(data) && !isFinished(data) ? { data, gapped: true } : { data }));
    merged.push(...(onlyOurs.get(data.id) ?? []));
  }
  changed ||= merged.some((part, i) => part !== entry.parts[i]);
  entry.parts = merged;
  return changed;
}

export function appendDelta(entry: Entry, partId: string, text: string, via: string): boolean {
  const { message } = entry;
  const part = entry.parts.find((p) => p.data.id === partId);
  if (part && isFinished(part.data)) return false;
  if (!part) {
    entry.parts.push({ data: { id: partId, type: "text", text: "", time: {} }, gapped: true, untyped: true });
    entry.changed = "parts";
  }
  let stream = message.streams.find((s) => s.partId === partId);
  if (!stream) {
    stream = { partId, via, chunks: 0, tail: "", length: 0 };
    message.streams.push(stream);
  }
  if (stream.via !== via) return false;
  stream.tail += text;
  stream.length += text.length;
  return true;
}

/** Notes that streaming text may have passed unheard. */
export function markGapped(entry: Entry): void {
  for (const part of entry.parts) {
    if (!isStreamed(part.data) || isFinished(part.data) || part.gapped) continue;
    part.gapped = true;
    entry.changed = "parts";
  }
}
