import { textField } from "../../connection/fields";
import { sendableParts } from "../../privacy/sendable";
import { readError } from "../../sources/opencode-1/shapes";
import { absorbStreams } from "../../transcript/merge";
import { abandoned, isFinished, toolFailure, toolOutput } from "../../transcript/parts";
import type { Message, Part, Session } from "../../transcript/records";
import type { Entry } from "./draft";

const PREVIEW_LENGTH = 140;
const firstLine = (text: string): string => text.trimStart().slice(0, PREVIEW_LENGTH).split("\n")[0] ?? "";

function failureOf({ info }: Message, parts: Part[]): string | undefined {
  const error = info?.error ? readError(info.error) : undefined;
  if (error && !error.aborted) return firstLine(error.message) || error.name;
  for (const { data } of parts) {
    const failure = toolFailure(data);
    if (failure) return firstLine(`${data.tool}: ${failure}`);
  }
  return undefined;
}

function isBeingWritten({ info }: Message, parts: Part[]): boolean {
  if (!info) return true;
  if (info.role !== "assistant") return false;
  const dropped = abandoned(parts);
  const running = parts.some(({ data }) => data.type === "tool" && !isFinished(data) && !dropped.has(data.id));
  return running || info.time.completed == null;
}

/** Works out the fields of a message's row that follow from its parts. */
export function summarise(entry: Entry, session: Session): void {
  const { message } = entry;
  const present = (): Part[] => entry.parts.filter((part) => !part.removed);
  const open = isBeingWritten(message, present());
  message.interrupted = open && (message.interrupted || message.removedAt !== undefined);
  message.unfinished = open && !message.interrupted ? 1 : undefined;
  if (!message.unfinished) absorbStreams(entry);

  const parts = present();
  const role = message.info?.role;
  const sendable = role && !message.unfinished ? sendableParts(entry.parts, role) : [];
  message.digests = sendable.map((part) => part.digest);
  message.sendableBytes = sendable.reduce((sum, part) => sum + part.bytes, 0);
  message.bytes = entry.parts.reduce(
    (sum, { data }) => sum + 250 + (data.text ?? textField(data, "url") ?? toolOutput(data)).length,
    800,
  );
  message.failure = failureOf(message, parts);
  const prompt = role === "user" ? parts.find(({ data }) => data.type === "text" && !data.synthetic) : undefined;
  message.preview = prompt && firstLine(prompt.data.text ?? "");

  const compaction = parts.findLast(({ data }) => data.type === "compaction")?.data;
  message.compaction = compaction && {
    overflow: !!compaction.overflow,
    tailStartId: compaction.tail_start_id ?? undefined,
  };
  if (compaction?.overflow && message.info && !session.overflows.some(({ at }) => at.id === message.id)) {
    session.overflows.push({ at: { id: message.id, created: message.created } });
  }
  const model = message.info?.modelID;
  if (model && !session.models.includes(model)) session.models.push(model);
}

const REPEAT_WITHIN_MS = 5000;

/**
 * The prompt that the engine repeated after an overflow: the first one written once the summary was complete.
 * It comes at once, so a later one, or one after a failed summary, is the user's own.
 */
export function findRepeat(compactionId: string, following: readonly Message[]): string | undefined {
  const summary = following.find(({ info }) => info?.summary === true && info.parentID === compactionId)?.info;
  const done = summary?.error ? undefined : summary?.time.completed;
  if (done == null) return undefined;
  return following.find((m) => m.info?.role === "user" && m.created >= done && m.created < done + REPEAT_WITHIN_MS)?.id;
}
