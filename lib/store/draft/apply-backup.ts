// Merging a backup into what is stored. Nothing here is lost, and nothing becomes pending that was not so there.

import { isOfJournal } from "../../sources/agents";
import { sessionFrom, sourceOf } from "../../sources/registry";
import { type Entry, touch } from "../../transcript/entry";
import { changeFormat, mergeHead, mergeParts, textGained } from "../../transcript/merge";
import { isTakenBack, type Message, noteMovedFrom, noteWrapper } from "../../transcript/records";
import type { LineOf } from "../backup-format";
import { applySession } from "./apply-read";
import { type Draft, entryIn, entryOf, sessionIn } from "./draft";
import { advance } from "./notes";

export function applySessionLine(draft: Draft, { session: theirs, marks: incidents }: LineOf<"session">): void {
  const known = draft.sessions.has(theirs.id);
  const session = theirs.info
    ? applySession(draft, sessionFrom(theirs.id, theirs.format, theirs.info), 0)
    : sessionIn(draft, theirs.id);
  if (!known) Object.assign(session, theirs);
  if (theirs.starred) session.starred = true;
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

function mergeLine(entry: Entry, { message: { id, order, format, info }, parts: theirs }: LineOf<"message">): void {
  const held = new Set(entry.parts.map((part) => part.id));
  const parts = theirs.filter((part) => !part.untyped || !held.has(part.id));
  const newHead = info && mergeHead(entry, { id, order, format, info, about: entry.interpreter.message(info) }, true);
  const newParts = mergeParts(entry, parts, true);
  if (newHead || newParts) entry.changed = "body";
  // What only the backup has keeps its flags, or a removed part would be sent.
  const added = new Map(parts.filter((part) => !held.has(part.id)).map((part) => [part.id, part]));
  entry.parts = entry.parts.map((part) => added.get(part.id) ?? part);
}

/**
 * The user's word holds for either copy of a message. The backup's takes the place of ours if it has more text, or the
 * only receipts, since those prove no other.
 */
function meetOtherCopy(held: Entry, { message: theirs, parts }: LineOf<"message">): void {
  const { message } = held;
  const { interpreter } = sourceOf(theirs.format);
  const isProven = ({ receipts }: Pick<Message, "receipts">): boolean => Object.keys(receipts).length > 0;
  message.choice ??= theirs.choice;
  if (theirs.starred) message.starred = true;
  if (theirs.removedAt) Object.assign(message, { removedAt: theirs.removedAt, removedElsewhere: true });
  held.changed = "body";
  if (theirs.info && (textGained(held, interpreter, parts) > 0 || (isProven(theirs) && !isProven(message)))) {
    changeFormat(held, theirs.format, interpreter);
    message.interrupted = theirs.interrupted;
  }
}

/** `isTrusted` says whether the backup's receipts for a destination are the best that is known of it. */
export function applyMessageLine(
  draft: Draft,
  line: LineOf<"message">,
  isTrusted: (destination: string, known: boolean) => boolean,
): void {
  const { state, receipts, info, ...theirs } = line.message;
  const session = sessionIn(draft, line.sessionId);
  const held = entryOf(draft, session.id, theirs.id);
  const known = held !== undefined;
  if (held && held.message.format !== theirs.format) meetOtherCopy(held, line);
  const entry = entryIn(draft, [session.id, theirs.id], theirs.format);
  if (!entry) return;
  const { message } = entry;
  if (known) {
    mergeLine(entry, line);
    message.choice ??= theirs.choice;
    if (theirs.starred) message.starred = true;
    // This install may have met it first as history.
    if (!theirs.imported && state !== "local") message.imported = undefined;
    message.foundLate ??= theirs.foundLate;
    touch(entry);
  } else {
    Object.assign(message, theirs, { about: info && entry.interpreter.message(info) });
    // The clock that the backup was made by may have been ahead, and the message would not settle until ours got there.
    message.changedAt = Math.min(theirs.changedAt, draft.now);
    entry.info = info;
    entry.parts = line.parts;
  }
  for (const [destination, receipt] of Object.entries(receipts))
    if (isTrusted(destination, known)) message.receipts[destination] ??= receipt;
  entry.wasCommitted = state === "committed";
  const { lastError } = session;
  if (message.about) advance(session, message);
  if (lastError) session.lastError = lastError;
}

/** For a backup from before today's reading of journals, whose receipts must be made to stand for today's text. */
export function noteDeliveredEarlier(
  draft: Draft,
  { sessionId, message: { id, format, state, created } }: LineOf<"message">,
): void {
  const [session, entry] = [draft.sessions.get(sessionId), entryOf(draft, sessionId, id)];
  if (!session || !entry || state !== "committed" || !isOfJournal({ format })) return;
  session.deliveredEarlier = { through: Math.max(created, session.deliveredEarlier?.through ?? 0) };
  entry.changed = "body";
}
