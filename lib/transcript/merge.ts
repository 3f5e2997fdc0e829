// Merging one message's data under the history floor:
// - nothing moves backwards: a whole message and a finished part beat any unfinished copy;
// - an unfinished copy never shortens text that we saw, and a finished one wins whatever its length;
// - between copies that have come equally far, the new one wins unless it may be `stale`.

import { same } from "./digest";
import type { Entry } from "./entry";
import type { Interpreter } from "./interpreter";
import { isFinished, isStreaming, withStreamedText } from "./parts";
import type { MessageHead, Raw, SourcePart } from "./raw";
import type { Part } from "./records";

function dropStream(entry: Entry, partId: string): void {
  const { message } = entry;
  const stream = message.streams.find((s) => s.partId === partId);
  for (let n = 0; n < (stream?.chunks ?? 0); n++) entry.spent.push([message.sessionId, message.id, partId, n]);
  message.streams = message.streams.filter((s) => s !== stream);
}

/** Moves streamed text into its parts, which stay unfinished. */
export function absorbStreams(entry: Entry): void {
  entry.parts = withStreamedText(entry.interpreter, entry.parts, entry.message.streams, entry.chunks);
  for (const { partId } of entry.message.streams) dropStream(entry, partId);
  entry.changed = "body";
}

/** Returns whether anything changed, as do the other merges. */
export function mergeHead(entry: Entry, { info, about, order }: MessageHead, stale: boolean): boolean {
  const { message } = entry;
  if (message.about) {
    const ahead = Number(about.whole) - Number(message.about.whole);
    if (ahead < 0 || (ahead === 0 && stale) || (order === message.order && same(entry.info, info))) return false;
  }
  entry.info = info;
  message.about = about;
  message.created = about.created;
  message.order = order;
  return true;
}

export function mergePart(entry: Entry, part: Part, incoming: Raw, stale: boolean): boolean {
  const { interpreter } = entry;
  const ahead = part.untyped ? 1 : interpreter.progress(incoming) - interpreter.progress(part.data);
  if (ahead < 0 || (ahead === 0 && stale)) return false;
  const ourText = interpreter.streamedText?.(part.data) ?? "";
  const seen = ourText.length + (entry.message.streams.find(({ partId }) => partId === part.id)?.length ?? 0);
  let data = incoming;
  if (isStreaming(interpreter, incoming) && (interpreter.streamedText?.(incoming)?.length ?? 0) <= seen) {
    data = interpreter.withStreamedText?.(incoming, ourText) ?? incoming;
  } else {
    dropStream(entry, part.id);
    delete part.gapped;
  }
  if (!part.untyped && !part.removed && same(part.data, data)) return false;
  part.data = data;
  delete part.untyped;
  delete part.removed;
  return true;
}

/** Takes a read's parts in its order. A part that only we hold stays behind the one that it followed. */
export function mergeParts(entry: Entry, incoming: readonly SourcePart[], stale: boolean): boolean {
  const listed = new Set(incoming.map(({ id }) => id));
  const held = new Map<string, Part>();
  const onlyOurs = new Map<string | undefined, Part[]>();
  let changed = false;
  let previous: string | undefined;
  for (const part of entry.parts) {
    if (listed.has(part.id)) {
      previous = part.id;
      held.set(previous, part);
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
    const part = held.get(id);
    if (!part || mergePart(entry, part, data, stale)) changed = true;
    merged.push(part ?? (isStreaming(entry.interpreter, data) ? { id, data, gapped: true } : { id, data }));
    merged.push(...(onlyOurs.get(id) ?? []));
  }
  changed ||= merged.some((part, i) => part !== entry.parts[i]);
  entry.parts = merged;
  return changed;
}

export function appendDelta(entry: Entry, partId: string, text: string, via: string): boolean {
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

/** Notes that streaming text may have passed unheard. */
export function flagGapped(entry: Entry): void {
  for (const part of entry.parts) {
    if (part.gapped || !isStreaming(entry.interpreter, part.data)) continue;
    part.gapped = true;
    entry.changed = "body";
  }
}

const textLength = (interpreter: Interpreter, parts: readonly SourcePart[]): number =>
  parts.reduce((sum, { data }) => sum + (interpreter.streamedText?.(data)?.trim().length ?? 0), 0);

/** How much more streamed text than the entry a copy in another format has. */
export function textGained(entry: Entry, theirs: Interpreter, parts: readonly SourcePart[]): number {
  const ours = withStreamedText(entry.interpreter, entry.parts, entry.message.streams, entry.chunks);
  return textLength(theirs, parts) - textLength(entry.interpreter, ours);
}

/** Empties a message, so that a copy in another format can be merged in its place. */
export function changeFormat(entry: Entry, format: string, interpreter: Interpreter): void {
  for (const { partId } of entry.message.streams) dropStream(entry, partId);
  Object.assign(entry, { interpreter, info: null, parts: [], changed: "body" });
  Object.assign(entry.message, { format, about: null });
}
