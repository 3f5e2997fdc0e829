// Merges incoming data into a stored message without ever losing text.
// - A finished message or part is never replaced by an unfinished version.
// - An unfinished version never shortens the stored text. A finished version wins whatever its length.
// - Between versions at the same stage, the incoming one wins unless it may be out of date (`stale`).

import type { DraftEntry } from "./draft-entry";
import { isSameJson } from "./hash";
import type { Interpreter } from "./interpreter";
import { isFinished, isStreaming, withStreamedText } from "./parts";
import type { MessageHead, Part, Raw, SourcePart } from "./raw";

function dropStream(entry: DraftEntry, partId: string): void {
  const { message } = entry;
  const stream = message.streams.find((s) => s.partId === partId);
  for (let n = 0; n < (stream?.chunks ?? 0); n++) entry.obsoleteChunks.push([message.sessionId, message.id, partId, n]);
  message.streams = message.streams.filter((s) => s !== stream);
}

/** Moves streamed text into its parts, which stay unfinished. */
export function moveStreamsIntoParts(entry: DraftEntry): void {
  entry.parts = withStreamedText(entry.interpreter, entry.parts, entry.message.streams, entry.chunks);
  for (const { partId } of entry.message.streams) dropStream(entry, partId);
  entry.changed = "body";
}

/** Merges the message's metadata. Like the other merge functions, returns whether anything changed. */
export function mergeHead(entry: DraftEntry, { info, about, order }: MessageHead, stale: boolean): boolean {
  const { message } = entry;
  if (message.about) {
    const progressAhead = Number(about.whole) - Number(message.about.whole);
    if (
      progressAhead < 0 ||
      (progressAhead === 0 && stale) ||
      (order === message.order && isSameJson(entry.info, info))
    )
      return false;
  }
  entry.info = info;
  message.about = about;
  message.created = about.created;
  message.order = order;
  return true;
}

export function mergePart(entry: DraftEntry, part: Part, incoming: Raw, stale: boolean): boolean {
  const { interpreter } = entry;
  const progressAhead = part.untyped ? 1 : interpreter.progress(incoming) - interpreter.progress(part.data);
  if (progressAhead < 0 || (progressAhead === 0 && stale)) return false;
  const ourText = interpreter.streamedText?.(part.data) ?? "";
  const seen = ourText.length + (entry.message.streams.find(({ partId }) => partId === part.id)?.length ?? 0);
  let data = incoming;
  if (isStreaming(interpreter, incoming) && (interpreter.streamedText?.(incoming)?.length ?? 0) <= seen) {
    data = interpreter.withStreamedText?.(incoming, ourText) ?? incoming;
  } else {
    dropStream(entry, part.id);
    delete part.gapped;
  }
  if (!part.untyped && !part.removed && isSameJson(part.data, data)) return false;
  part.data = data;
  delete part.untyped;
  delete part.removed;
  return true;
}

/** Merges the parts that a read returned, in the read's order. A stored part that the read lacks keeps its place. */
export function mergeParts(entry: DraftEntry, incoming: readonly SourcePart[], stale: boolean): boolean {
  const listed = new Set(incoming.map(({ id }) => id));
  const storedById = new Map<string, Part>();
  const onlyOurs = new Map<string | undefined, Part[]>();
  let changed = false;
  let previous: string | undefined;
  for (const part of entry.parts) {
    if (listed.has(part.id)) {
      previous = part.id;
      storedById.set(previous, part);
      continue;
    }
    // A stale read may be older than the part, which then belongs at the end.
    const after = stale && !part.removed ? incoming.at(-1)?.id : previous;
    const following = onlyOurs.get(after) ?? [];
    following.push(part);
    onlyOurs.set(after, following);
    if (!stale && !part.removed) part.removed = changed = true;
  }
  const merged = [...(onlyOurs.get(undefined) ?? [])];
  for (const { id, data } of incoming) {
    if (!listed.delete(id)) continue;
    const part = storedById.get(id);
    if (!part || mergePart(entry, part, data, stale)) changed = true;
    merged.push(part ?? (isStreaming(entry.interpreter, data) ? { id, data, gapped: true } : { id, data }));
    merged.push(...(onlyOurs.get(id) ?? []));
  }
  changed ||= merged.some((part, i) => part !== entry.parts[i]);
  entry.parts = merged;
  return changed;
}

export function appendDelta(entry: DraftEntry, partId: string, text: string, via: string): boolean {
  const { message, interpreter } = entry;
  const part = entry.parts.find(({ id }) => id === partId);
  if (!interpreter.blankPart || (part && isFinished(interpreter, part.data))) return false;
  if (!part) {
    entry.parts.push({ id: partId, data: interpreter.blankPart(partId), gapped: true, untyped: true });
    entry.changed = "body";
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

/** Flags the parts that are still streaming, because some of their text may have been missed. */
export function flagStreamGap(entry: DraftEntry): void {
  for (const part of entry.parts) {
    if (part.gapped || !isStreaming(entry.interpreter, part.data)) continue;
    part.gapped = true;
    entry.changed = "body";
  }
}

const textLength = (interpreter: Interpreter, parts: readonly SourcePart[]): number =>
  parts.reduce((sum, { data }) => sum + (interpreter.streamedText?.(data)?.trim().length ?? 0), 0);

/** How many more characters of text the same message has in another format than the stored entry has. */
export function extraTextLength(entry: DraftEntry, theirs: Interpreter, parts: readonly SourcePart[]): number {
  const ours = withStreamedText(entry.interpreter, entry.parts, entry.message.streams, entry.chunks);
  return textLength(theirs, parts) - textLength(entry.interpreter, ours);
}

/** Empties a message, so that its version in another format can replace it. */
export function changeFormat(entry: DraftEntry, format: string, interpreter: Interpreter): void {
  for (const { partId } of entry.message.streams) dropStream(entry, partId);
  Object.assign(entry, { interpreter, info: null, parts: [], changed: "body" });
  Object.assign(entry.message, { format, about: null });
}
