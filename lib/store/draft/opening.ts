// A session's first prompt. It titles a journal's session, and is what another agent's import of it is found by.
import * as v from "valibot";
import { field, textField } from "../../connection/fields";
import { isOfJournal } from "../../sources/agents";
import type { JournalSession } from "../../sources/journal-session";
import { JournalSessionSchema, openingOf } from "../../sources/journal-session";
import { sourceOf } from "../../sources/registry";
import { byPosition } from "../../transcript/ids";
import type { Message, Session } from "../../transcript/records";
import { isCopy } from "../../transcript/records";

/** Offers a message as the session's opening. */
export function noteOpening(session: Session, message: Message): void {
  const { id, order, created, after, preview, textHash, wrapper } = message;
  const held = session.opening?.id === id ? undefined : session.opening;
  if (!preview) return void (session.opening = held);
  const rank = held
    ? Number(isCopy(message, session)) - Number(isCopy(held, session)) || byPosition(message, held)
    : -1;
  const isTyped = message.about?.enteredBy === "person" || undefined;
  if (rank < 0) session.opening = { id, order, created, after, preview, textHash, wrapper, isTyped };
}

function changeJournalInfo(session: Session, change: (info: JournalSession) => JournalSession): void {
  if (!session.info || !isOfJournal(session)) return;
  const info = change(v.parse(JournalSessionSchema, session.info));
  Object.assign(session, { info, about: sourceOf(session.format).interpreter.session(info) });
}

export function titleByOpening(session: Session): void {
  const firstPrompt = openingOf(session.opening?.preview ?? "", 0)?.text;
  const isTyped = session.opening?.isTyped;
  if (firstPrompt !== textField(session.info, "firstPrompt") || isTyped !== field(session.info, "isTyped"))
    changeJournalInfo(session, (info) => ({ ...info, firstPrompt, isTyped, opening: undefined }));
}

export function noteStartDeleted(session: Session, startDeleted: boolean): void {
  const titles = startDeleted && { name: undefined, suggestion: undefined, opening: undefined };
  changeJournalInfo(session, (info) => ({ ...info, ...titles, startDeleted: startDeleted || undefined }));
}
