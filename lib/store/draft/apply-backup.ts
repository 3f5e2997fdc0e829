// Merging a backup into what is stored. Nothing here is lost, and nothing becomes pending that was not so there.

import { mergeInfo, mergeParts } from "../../transcript/merge";
import type { LineOf } from "../backup-format";
import { advance } from "./apply-live";
import { applyInfo } from "./apply-read";
import { type Draft, entryIn, sessionIn, touch } from "./draft";

export function applySessionLine(draft: Draft, { session: theirs, marks }: LineOf<"session">): void {
  const known = draft.sessions.has(theirs.id);
  const session = theirs.info ? applyInfo(draft, theirs.info, 0) : sessionIn(draft, theirs.id);
  if (!known) Object.assign(session, theirs);
  if (theirs.starred) session.starred = true;
  if (theirs.keepLocal) session.keepLocal = true;
  for (const mark of marks)
    draft.marks.push({ id: mark.id, sessionId: session.id, update: (stored) => stored ?? mark });
}

/** `isTrusted` says whether the backup's receipts for a destination are the best that is known of it. */
export function applyMessageLine(
  draft: Draft,
  line: LineOf<"message">,
  isTrusted: (destination: string, known: boolean) => boolean,
): void {
  const { state: _, receipts, ...theirs } = line.message;
  const session = sessionIn(draft, line.sessionId);
  const known = draft.entries.has(theirs.id);
  const entry = entryIn(draft, session.id, theirs.id);
  const { message } = entry;
  if (message.sessionId !== session.id) return;
  if (!known) {
    Object.assign(message, theirs);
    entry.parts = line.parts;
  } else {
    const held = new Set(entry.parts.map((part) => part.data.id));
    const parts = line.parts.filter((part) => !part.untyped || !held.has(part.data.id));
    const newInfo = theirs.info && mergeInfo(entry, theirs.info, true);
    if (
      mergeParts(
        entry,
        parts.map((part) => part.data),
        true,
      ) ||
      newInfo
    )
      entry.changed = "parts";
    // What only the backup has keeps its flags, or a removed part would be sent.
    const added = new Map(parts.filter((part) => !held.has(part.data.id)).map((part) => [part.data.id, part]));
    entry.parts = entry.parts.map((part) => added.get(part.data.id) ?? part);
    message.choice ??= theirs.choice;
    if (theirs.starred) message.starred = true;
    touch(entry);
  }
  for (const [destination, receipt] of Object.entries(receipts))
    if (isTrusted(destination, known)) message.receipts[destination] ??= receipt;
  const { lastError } = session;
  if (message.info) advance(session, message.id, message.created, message.info.role);
  if (lastError) session.lastError = lastError;
}
