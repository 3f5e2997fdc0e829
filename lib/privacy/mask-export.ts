// Masks stored rows for an export, without changing their structure.
import { sourceOf } from "../sources/registry";
import type { Incident } from "../transcript/incident";
import type { StoredMessage } from "../transcript/message";
import type { Session } from "../transcript/session";
import type { Masker } from "./mask";

export function maskSession(masker: Masker, session: Session): Session {
  const { interpreter } = sourceOf(session.format);
  const info = session.info && interpreter.mask.session(session.info, masker.value);
  return { ...session, info, about: info && interpreter.session(info), directory: masker.text(session.directory) };
}

export function maskMessage(masker: Masker, stored: StoredMessage): StoredMessage {
  const { interpreter } = sourceOf(stored.message.format);
  const info = stored.info && interpreter.mask.message(stored.info, masker.value);
  return {
    message: { ...stored.message, about: info && interpreter.message(info) },
    info,
    parts: stored.parts.map((part) => ({ ...part, data: interpreter.mask.part(part.data, masker.value) })),
  };
}

export const maskIncident = (masker: Masker, incident: Incident): Incident => ({
  ...incident,
  text: masker.text(incident.text),
  answer: incident.answer && masker.text(incident.answer),
});
