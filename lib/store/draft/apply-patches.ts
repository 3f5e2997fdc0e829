// Laying what a journal says over what is stored.

import * as v from "valibot";
import { type Patches, patched, type SessionPatch } from "../../sources/journal-patches";
import { JournalSessionSchema, joinSessions } from "../../sources/journal-session";
import { sessionFrom, sourceOf } from "../../sources/registry";
import type { SessionId } from "../../transcript/ids";
import type { SourceMessage } from "../../transcript/raw";
import type { Session } from "../../transcript/records";
import { applyPage } from "./apply-read";
import { type Draft, entryOf, sessionIn } from "./draft";
import { describeSession, isNews } from "./notes";

export interface Imported {
  sessionId: SessionId;
  /** Absent if nothing of it is stored. */
  title?: string;
  added: number;
  /** Messages that we held, and that the file took further. */
  updated: number;
  unchanged: number;
  /** Left out, since the user had deleted them, or their originals. */
  deleted: number;
}

/** A stream tells of these by events. In a journal they are messages. */
function noteEvents(draft: Draft, session: Session, { id, format, info, parts, about }: SourceMessage): void {
  const message = entryOf(draft, session.id, id)?.message;
  if (about.role === "user" || !message || !isNews(draft, message)) return;
  if (about.summary) session.wish ??= { reason: "compaction", at: draft.now, patient: false };
  for (const block of about.role === "other" ? sourceOf(format).interpreter.blocks(info, parts) : []) {
    if (block.type !== "note" || block.of !== "retry") continue;
    const where = { sessionId: session.id, messageId: id, time: about.created };
    const details = { attempt: block.attempt };
    draft.logs.push({ code: "provider.retry", message: `Retrying: ${block.reason}`, details, ...where });
  }
}

function applyToSession(draft: Draft, format: string, told: SessionPatch, liveFrom: number): Imported | undefined {
  const sessionId = told.info.id;
  const patches = [...told.messages.values()];
  const begun = patches.filter(({ opened }) => opened);
  const known = draft.sessions.get(sessionId);
  // A title, or a first line, is not yet a session.
  if (known?.info ? known.format !== format : begun.length === 0) return undefined;
  const info = known?.info ? joinSessions(v.parse(JournalSessionSchema, known.info), told.info) : told.info;
  const session = sessionIn(draft, sessionId);
  describeSession(draft, session, sessionFrom(sessionId, format, info));

  const held = new Set(patches.filter(({ id }) => entryOf(draft, sessionId, id)).map(({ id }) => id));
  const messages = patches.flatMap((patch) => {
    const entry = entryOf(draft, sessionId, patch.id);
    return patched(sourceOf(format), patch, entry && { ...entry, order: entry.message.order }) ?? [];
  });
  const [history, live] = [true, false].map((isOld) =>
    messages.filter(({ about }) => about.created < liveFrom === isOld),
  );
  applyPage(draft, { sessionId, messages: history ?? [], source: "file", readAt: draft.now, isMerged: true });
  applyPage(draft, { sessionId, messages: live ?? [], source: "engine", readAt: draft.now, isMerged: true });
  for (const message of live ?? []) if (!held.has(message.id)) noteEvents(draft, session, message);

  const again = begun.filter(({ id }) => held.has(id));
  const updated = again.filter(({ id }) => entryOf(draft, sessionId, id)?.changed === "body").length;
  const counts = { added: begun.length - again.length, updated, unchanged: again.length - updated };
  return { sessionId, ...counts, deleted: 0 };
}

/** Messages from before `liveFrom` count as imported. `draft` holds those of the patches that are stored. */
export const applyPatches = (draft: Draft, { format, sessions }: Patches, liveFrom: number): Imported[] =>
  [...sessions.values()].flatMap((told) => applyToSession(draft, format, told, liveFrom) ?? []);
