// Tracks a session's first prompt. It is the title of a file-based session, and identifies the session when another
// agent imports it.
import * as v from "valibot";
import { field, textField } from "../../connection/fields";
import { isFileBased } from "../../sources/agents";
import type { JsonlSession } from "../../sources/jsonl/session";
import { JsonlSessionSchema, titleFromText } from "../../sources/jsonl/session";
import { sourceOf } from "../../sources/registry";
import { byPosition } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import { isCopy } from "../../transcript/session";

/**
 * Makes the message the session's first prompt if it comes before the current one. Prompts that are not copies rank
 * first.
 */
export function updateFirstPrompt(session: Session, message: Message): void {
  const { id, order, created, after, preview, textHash, wrapper } = message;
  const current = session.opening?.id === id ? undefined : session.opening;
  if (!preview) return void (session.opening = current);
  const rank = current
    ? Number(isCopy(message, session)) - Number(isCopy(current, session)) || byPosition(message, current)
    : -1;
  const isTyped = message.about?.enteredBy === "person" || undefined;
  if (rank < 0) session.opening = { id, order, created, after, preview, textHash, wrapper, isTyped };
}

function changeFileSessionInfo(session: Session, change: (info: JsonlSession) => JsonlSession): void {
  if (!session.info || !isFileBased(session)) return;
  const info = change(v.parse(JsonlSessionSchema, session.info));
  Object.assign(session, { info, about: sourceOf(session.format).interpreter.session(info) });
}

export function updateTitleFromFirstPrompt(session: Session): void {
  const firstPrompt = titleFromText(session.opening?.preview ?? "", 0)?.text;
  const isTyped = session.opening?.isTyped;
  if (firstPrompt !== textField(session.info, "firstPrompt") || isTyped !== field(session.info, "isTyped"))
    changeFileSessionInfo(session, (info) => ({ ...info, firstPrompt, isTyped, opening: undefined }));
}

export function noteStartDeleted(session: Session, startDeleted: boolean): void {
  const titles = startDeleted && { name: undefined, suggestion: undefined, opening: undefined };
  changeFileSessionInfo(session, (info) => ({ ...info, ...titles, startDeleted: startDeleted || undefined }));
}
