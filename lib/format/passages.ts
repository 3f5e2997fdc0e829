// A message as a reader's export shows it, in terms that Markdown and HTML can both write.

import { type Block, PICTURE, type ToolCall } from "../transcript/blocks";
import type { Role } from "../transcript/facts";
import { type FullMessage, type Incident, isReverted, type Message, type Session } from "../transcript/records";
import { withoutAnsi } from "./ansi";
import { asideLabel, callDiff, callInput, callTitle, callTrouble, describeNote, isEmpty, setAsideLabel } from "./shown";

export type Passage =
  | { kind: "prompt" | "markdown" | "note"; text: string }
  | { kind: "code"; text: string; language: string }
  | { kind: "picture"; name: string; url: string }
  | { kind: "details"; label: string; detail: string; inside: Passage[] };

/** One message of a session, already masked if that was asked for. */
export interface Exported extends FullMessage {
  incidents: Incident[];
}

/** Writes one session in pieces, so that none has to be held whole. */
export interface Writer {
  open(session: Session): string;
  message(exported: Exported, session: Session): string;
  close: string;
}

const note = (text: string): Passage => ({ kind: "note", text });
const code = (text: string, language: string): Passage[] => (text ? [{ kind: "code", text, language }] : []);

/** With no label, the passages stand as they are. */
const under = (label: string | undefined, inside: Passage[], detail = ""): Passage[] =>
  label === undefined ? inside : [{ kind: "details", label, detail, inside }];

function ofCall(call: ToolCall): Passage[] {
  const ending = call.outcome === "waiting" ? "not finished" : callTrouble(call);
  const inside = [
    ...code(callDiff(call), "diff"),
    ...code(callInput(call), "json"),
    ...code(withoutAnsi(call.output), ""),
  ];
  return under(ending ? `${call.name} (${ending})` : call.name, inside, callTitle(call));
}

function ofContent(block: Block, role: Role | undefined): Passage[] {
  switch (block.type) {
    case "text":
      if (block.added) return code(block.text, "");
      return [{ kind: role === "user" ? "prompt" : "markdown", text: block.text }];
    case "recalled":
      return code(block.text, "");
    case "reasoning":
      return [{ kind: "markdown", text: block.text }];
    case "tool":
      return ofCall(block.call);
    case "attachment": {
      const { name = "attachment", url } = block;
      return [PICTURE.test(url) ? { kind: "picture", name, url } : note(`Attached: ${name}`)];
    }
    case "compaction":
      return [note("The history was compacted here.")];
    case "note":
      return [note(describeNote(block))];
    case "unknown":
      return code(JSON.stringify(block.raw, null, 2), "json");
  }
}

function ofBlock(block: Block, role: Role | undefined): Passage[] {
  const passages = isEmpty(block) ? [] : under(asideLabel(block), ofContent(block, role));
  if (block.gapped) passages.push(note("Some of this text may be missing."));
  return passages.length > 0 ? under(setAsideLabel(block), passages) : [];
}

function ofIncident({ kind, text, count, answer }: Incident): Passage[] {
  if (kind === "retry") return [note(`Retried${count > 1 ? ` ${count} times` : ""}: ${text}`)];
  if (kind === "permission") return [note(`Permission: ${text} (${answer ?? "not answered"})`)];
  if (kind === "unknown") return under("Unknown event", code(text, ""));
  return kind === "error" ? [note(`Error: ${text}`)] : [];
}

export function passagesOf({ message: { about }, blocks, incidents }: Exported): Passage[] {
  const error = about?.error;
  const ending = error ? [note(error.aborted ? "The answer was stopped." : `Error: ${error.message}`)] : [];
  return [
    ...blocks.flatMap((block) => ofBlock(block, about?.role)),
    ...incidents.filter((incident) => incident.text !== error?.message).flatMap(ofIncident),
    ...ending,
  ];
}

const utc = (time: number): string => new Date(time).toISOString().replace(/T(.{8}).*/, " $1 UTC");

function fateOf(message: Message, session: Session): string | undefined {
  if (isReverted(message, session)) return "reverted";
  if (message.removedAt) return "removed in the engine";
  return message.interrupted ? "interrupted" : undefined;
}

export const messageByline = (message: Message, session: Session): string =>
  [utc(message.created), message.about?.model, fateOf(message, session)].filter(Boolean).join(" · ");

export const sessionByline = ({ id, about, directory, parentId, activeAt }: Session): string =>
  [parentId && `Subagent of ${parentId}`, directory, utc(about?.created ?? activeAt), id].filter(Boolean).join(" · ");
