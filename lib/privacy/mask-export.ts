// Masks stored rows for an export, without changing their structure.
import { titleFromText } from "../sources/jsonl/session";
import { sourceOf } from "../sources/registry";
import type { Incident } from "../transcript/incident";
import type { StoredMessage } from "../transcript/message";
import type { Session } from "../transcript/session";
import { createMasker, type Masker, patternProblem } from "./mask";

/** Throws if one of the user's patterns cannot run, because what it covers would then be exported. */
export function exportMasker(patterns: string[], secrets: string[]): Masker {
  const broken = patterns.find(patternProblem);
  if (broken) throw new Error(`The mask pattern “${broken}” ${patternProblem(broken)}. Correct it in the settings.`);
  return createMasker(patterns, secrets);
}

export function maskSession(masker: Masker, session: Session): Session {
  const { interpreter } = sourceOf(session.format);
  const info = session.info && interpreter.mask.session(session.info, masker.value);
  const { name, opening, directory } = session;
  // A prompt's preview may end in half of a secret, which the masker would not recognise.
  const preview = titleFromText(opening?.preview ?? "", 0)?.text ?? "";
  return {
    ...session,
    info,
    about: info && interpreter.session(info),
    directory: masker.text(directory),
    name: name && masker.text(name),
    opening: opening && { ...opening, preview: masker.text(preview) },
  };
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
