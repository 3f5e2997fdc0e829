// Merges a backup into the stored data. Nothing stored is lost, and only messages that were pending in the backup
// become pending.

import type { BackupLineOf } from "../../data/model/backup-format";
import { sessionFrom, sourceOf } from "../../sources/registry";
import { type DraftEntry, markRowChanged } from "../../transcript/draft-entry";
import { changeFormat, extraTextLength, mergeHead, mergeParts } from "../../transcript/merge";
import type { Message } from "../../transcript/message";
import { isTakenBack, noteMovedFrom, noteWrapper } from "../../transcript/session";
import { type Draft, ensureEntry, ensureSession, findEntry } from "../edit/draft";
import { applySession } from "../recording/apply-read";
import { updateLastMessage } from "../recording/side-effects";

export function applySessionLine(draft: Draft, { session: theirs, marks: incidents }: BackupLineOf<"session">): void {
  const known = draft.sessions.has(theirs.id);
  const session = theirs.info
    ? applySession(draft, sessionFrom(theirs.id, theirs.format, theirs.info), 0)
    : ensureSession(draft, theirs.id);
  if (!known) Object.assign(session, theirs);
  if (theirs.starred) session.starred = true;
  session.name ??= theirs.name;
  if (theirs.keepLocal) session.keepLocal = true;
  if (theirs.soleCopy) session.soleCopy = true;
  if (isTakenBack(theirs)) session.withdrawal ??= theirs.withdrawal;
  if (theirs.copy?.isTraced) session.copy = { ...session.copy, isTraced: true };
  session.deliveredEarlier ??= theirs.deliveredEarlier;
  session.originWrapper ??= theirs.originWrapper;
  noteWrapper(session, session.originWrapper);
  session.sentWrongly ??= theirs.sentWrongly;
  session.otherRevert ??= theirs.otherRevert;
  if (theirs.deletedIn) session.deletedIn = [...new Set([...(session.deletedIn ?? []), ...theirs.deletedIn])];
  for (const directory of theirs.movedFrom ?? []) noteMovedFrom(session, directory);
  for (const incident of incidents)
    draft.incidents.push({ id: incident.id, sessionId: session.id, update: (stored) => stored ?? incident });
}

function mergeLine(
  entry: DraftEntry,
  { message: { id, order, format, info }, parts: theirs }: BackupLineOf<"message">,
): void {
  const stored = new Set(entry.parts.map((part) => part.id));
  const parts = theirs.filter((part) => !part.untyped || !stored.has(part.id));
  const newHead = info && mergeHead(entry, { id, order, format, info, about: entry.interpreter.message(info) }, true);
  const newParts = mergeParts(entry, parts, true);
  if (newHead || newParts) entry.changed = "body";
  // A part that only the backup has keeps its flags. Otherwise a removed part would be sent.
  const added = new Map(parts.filter((part) => !stored.has(part.id)).map((part) => [part.id, part]));
  entry.parts = entry.parts.map((part) => added.get(part.id) ?? part);
}

/**
 * Handles a message that the backup has in another format. The user's choices from both apply. The backup's version
 * replaces ours if it has more text, or if only it has receipts, because receipts are valid for one format only.
 */
function mergeOtherFormat(stored: DraftEntry, { message: theirs, parts }: BackupLineOf<"message">): void {
  const { message } = stored;
  const { interpreter } = sourceOf(theirs.format);
  const hasReceipt = ({ receipts }: Pick<Message, "receipts">): boolean => Object.keys(receipts).length > 0;
  message.choice ??= theirs.choice;
  if (theirs.starred) message.starred = true;
  if (theirs.removedAt) Object.assign(message, { removedAt: theirs.removedAt, removedElsewhere: true });
  stored.changed = "body";
  if (
    theirs.info &&
    (extraTextLength(stored, interpreter, parts) > 0 || (hasReceipt(theirs) && !hasReceipt(message)))
  ) {
    changeFormat(stored, theirs.format, interpreter);
    message.interrupted = theirs.interrupted;
  }
}

/** `isTrusted` says whether to accept the backup's receipts for a destination. */
export function applyMessageLine(
  draft: Draft,
  line: BackupLineOf<"message">,
  isTrusted: (destination: string, known: boolean) => boolean,
): void {
  const { state, receipts, info, ...theirs } = line.message;
  const session = ensureSession(draft, line.sessionId);
  const stored = findEntry(draft, session.id, theirs.id);
  const known = stored !== undefined;
  if (stored && stored.message.format !== theirs.format) mergeOtherFormat(stored, line);
  const entry = ensureEntry(draft, [session.id, theirs.id], theirs.format);
  if (!entry) return;
  const { message } = entry;
  if (known) {
    mergeLine(entry, line);
    message.choice ??= theirs.choice;
    if (theirs.starred) message.starred = true;
    // This install may have imported the message as history, although the backup recorded it live.
    if (!theirs.imported && state !== "local") message.imported = undefined;
    message.foundLate ??= theirs.foundLate;
    markRowChanged(entry);
  } else {
    Object.assign(message, theirs, { about: info && entry.interpreter.message(info) });
    // The backup's clock may have been ahead, which would keep the message from settling until our clock caught up.
    message.changedAt = Math.min(theirs.changedAt, draft.now);
    entry.info = info;
    entry.parts = line.parts;
  }
  for (const [destination, receipt] of Object.entries(receipts))
    if (isTrusted(destination, known)) message.receipts[destination] ??= receipt;
  entry.wasCommitted = state === "committed";
  const { lastError } = session;
  if (message.about) updateLastMessage(session, message);
  if (lastError) session.lastError = lastError;
}
