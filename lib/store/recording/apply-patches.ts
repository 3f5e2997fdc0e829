// Applies the patches that were read from a transcript file to the stored sessions.

import * as v from "valibot";
import { applyMessagePatch, type Patches, type SessionPatch } from "../../sources/jsonl/patches";
import { JsonlSessionSchema, joinSessions } from "../../sources/jsonl/session";
import { sessionFrom, sourceOf } from "../../sources/registry";
import type { SessionId } from "../../transcript/ids";
import type { SourceMessage } from "../../transcript/raw";
import type { Session } from "../../transcript/session";
import { type Draft, ensureSession, findEntry } from "../edit/draft";
import { applyPage } from "./apply-read";
import { applySessionMetadata, isWorthLogging } from "./side-effects";

export interface ImportResult {
  sessionId: SessionId;
  /** Absent if nothing of the session is stored. */
  title?: string;
  added: number;
  /** Stored messages to which the file added something. */
  updated: number;
  unchanged: number;
  /** Messages that were skipped, because the user had deleted them or their originals. */
  deleted: number;
}

/** Handles compactions and retries. An engine reports them as events, but a transcript file has them as messages. */
function noteEvents(draft: Draft, session: Session, { id, format, info, parts, about }: SourceMessage): void {
  const message = findEntry(draft, session.id, id)?.message;
  if (about.role === "user" || !message || !isWorthLogging(draft, message)) return;
  if (about.summary) session.wish ??= { reason: "compaction", at: draft.now, patient: false };
  for (const block of about.role === "other" ? sourceOf(format).interpreter.blocks(info, parts) : []) {
    if (block.type !== "note" || block.of !== "retry") continue;
    const where = { sessionId: session.id, messageId: id, time: about.created };
    const details = { attempt: block.attempt };
    draft.logs.push({ code: "provider.retry", message: `Retrying: ${block.reason}`, details, ...where });
  }
}

function applyToSession(
  draft: Draft,
  format: string,
  sessionPatch: SessionPatch,
  liveFrom: number,
): ImportResult | undefined {
  const sessionId = sessionPatch.info.id;
  const patches = [...sessionPatch.messages.values()];
  const begun = patches.filter(({ opened }) => opened);
  const known = draft.sessions.get(sessionId);
  // A session is created only once it has a message. A title alone is not enough.
  if (known?.info ? known.format !== format : begun.length === 0) return undefined;
  const info = known?.info
    ? joinSessions(v.parse(JsonlSessionSchema, known.info), sessionPatch.info)
    : sessionPatch.info;
  const session = ensureSession(draft, sessionId);
  applySessionMetadata(draft, session, sessionFrom(sessionId, format, info));

  const storedIds = new Set(patches.filter(({ id }) => findEntry(draft, sessionId, id)).map(({ id }) => id));
  const messages = patches.flatMap((patch) => {
    const entry = findEntry(draft, sessionId, patch.id);
    return applyMessagePatch(sourceOf(format), patch, entry && { ...entry, order: entry.message.order }) ?? [];
  });
  const [history, live] = [true, false].map((isOld) =>
    messages.filter(({ about }) => about.created < liveFrom === isOld),
  );
  applyPage(draft, { sessionId, messages: history ?? [], source: "file", readAt: draft.now, isMerged: true });
  applyPage(draft, { sessionId, messages: live ?? [], source: "engine", readAt: draft.now, isMerged: true });
  for (const message of live ?? []) if (!storedIds.has(message.id)) noteEvents(draft, session, message);

  const again = begun.filter(({ id }) => storedIds.has(id));
  const updated = again.filter(({ id }) => findEntry(draft, sessionId, id)?.changed === "body").length;
  const counts = { added: begun.length - again.length, updated, unchanged: again.length - updated };
  return { sessionId, ...counts, deleted: 0 };
}

/**
 * Messages created before `liveFrom` count as imported. `draft` must contain the stored versions of the patched
 * messages.
 */
export const applyPatches = (draft: Draft, { format, sessions }: Patches, liveFrom: number): ImportResult[] =>
  [...sessions.values()].flatMap((sessionPatch) => applyToSession(draft, format, sessionPatch, liveFrom) ?? []);
