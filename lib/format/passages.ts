// Converts a message to passages: an intermediate form from which both the Markdown and the HTML export are written.

import { type Attachment, type Block, SAFE_IMAGE_URL, type ToolCall } from "../transcript/blocks";
import type { Role } from "../transcript/facts";
import type { Incident } from "../transcript/incident";
import type { FullMessage, Message } from "../transcript/message";
import { beginsTurn } from "../transcript/message";
import { isFork, type Session } from "../transcript/session";
import { plainTextOf, type Section, sectionsOf } from "./call-sections";
import { blocksAt, type Depth, incidentsAt } from "./depth";
import {
  asideLabel,
  callTitle,
  describeCallFailure,
  describeDelegation,
  describeNote,
  discardedLabel,
  endingOf,
  isEmpty,
  removalReasonOf,
  speakerOf,
} from "./shown";

export type Passage =
  | { kind: "prompt" | "markdown" | "note"; text: string }
  | { kind: "code"; text: string; language: string }
  | { kind: "picture"; name: string; url: string }
  | { kind: "details"; label: string; detail: string; inside: Passage[] };

/** One message of a session, already masked if that was asked for. */
export interface Exported extends FullMessage {
  incidents: Incident[];
  /** The name of the agent that wrote the message. */
  agent: string;
  /** If this is the last message that a fork copied: the title of the session that it came from. */
  forkedFrom?: string;
}

/** Writes one session piece by piece, so that it never has to be in memory as a whole. */
export interface Writer {
  open(session: Session): string;
  message(exported: Exported, session: Session): string;
  close: string;
}

const note = (text: string): Passage => ({ kind: "note", text });
const code = (text: string, language: string): Passage[] => (text ? [{ kind: "code", text, language }] : []);

/** Wraps passages in a collapsible section. Without a label, returns them unchanged. */
const under = (label: string | undefined, inside: Passage[], detail = ""): Passage[] =>
  label === undefined ? inside : [{ kind: "details", label, detail, inside }];

function ofSection(section: Section): Passage[] {
  const { kind, label, language = "" } = section;
  const text = plainTextOf(section);
  if (kind === "field") return [note(label ? `${label}: ${text}` : text)];
  const body: Passage[] = kind === "markdown" ? [{ kind, text }] : code(text, kind === "diff" ? kind : language);
  return label ? [note(`${label}:`), ...body] : body;
}

const ofAttachment = ({ name = "attachment", url }: Attachment): Passage =>
  SAFE_IMAGE_URL.test(url) ? { kind: "picture", name, url } : note(`Attached: ${name}`);

function ofCall(call: ToolCall, depth: Depth): Passage[] {
  const ending = call.outcome === "waiting" ? "not finished" : describeCallFailure(call);
  const inside =
    depth === "everything" ? [...sectionsOf(call).flatMap(ofSection), ...call.attachments.map(ofAttachment)] : [];
  return [
    ...under(ending ? `${call.name} (${ending})` : call.name, inside, callTitle(call)),
    ...call.todos.map(({ content, status }) => note(`To do (${status}): ${content}`)),
    ...call.questions.map(({ question, answers }) =>
      note(`Question: ${question} Answer: ${answers.join(", ") || "none"}`),
    ),
  ];
}

function ofContent(block: Block, role: Role | undefined, depth: Depth): Passage[] {
  switch (block.type) {
    case "text":
      if (block.added) return code(block.text, "");
      return [{ kind: role === "user" ? "prompt" : "markdown", text: block.text }];
    case "recalled":
      return code(block.text, "");
    case "reasoning":
      return [{ kind: "markdown", text: block.text }];
    case "tool":
      return ofCall(block.call, depth);
    case "attachment":
      return [ofAttachment(block)];
    case "delegation":
      return [note(describeDelegation(block)), ...(block.text ? [{ kind: "prompt" as const, text: block.text }] : [])];
    case "compaction":
      return [note("The history was compacted here.")];
    case "note":
      return [note(describeNote(block))];
    case "unknown":
      return code(JSON.stringify(block.raw, null, 2), "json");
  }
}

/** Blocks that the page shows collapsed, such as reasoning, are exported only at the depth "everything". */
function ofBlock(block: Block, { message, agent }: Exported, depth: Depth): Passage[] {
  const label = asideLabel(block, agent);
  if (depth !== "everything" && (label ?? discardedLabel(block))) return [];
  const passages = isEmpty(block) ? [] : under(label, ofContent(block, message.about?.role, depth));
  if (block.gapped) passages.push(note("Some of this text may be missing."));
  return passages.length > 0 ? under(discardedLabel(block), passages) : [];
}

function ofIncident({ kind, text, count, answer }: Incident): Passage[] {
  if (kind === "retry") return [note(`Retried${count > 1 ? ` ${count} times` : ""}: ${text}`)];
  if (kind === "permission") return [note(`Permission: ${text} (${answer ?? "not answered"})`)];
  if (kind === "unknown") return under("Unknown event", code(text, ""));
  return kind === "error" ? [note(`Error: ${text}`)] : [];
}

export function passagesOf(exported: Exported, { busyOn }: Session, depth: Depth): Passage[] {
  const error = exported.message.about?.error;
  const ending = endingOf(exported, !!busyOn);
  const incidents = incidentsAt(depth, exported.incidents).filter((incident) => incident.text !== error?.message);
  return [
    ...blocksAt(depth, exported).flatMap((block) => ofBlock(block, exported, depth)),
    ...incidents.flatMap(ofIncident),
    ...(error && !error.aborted ? [note(`Error: ${error.message}`)] : []),
    ...(ending ? [note(ending)] : []),
    ...(exported.forkedFrom ? [note(`Forked here from ${exported.forkedFrom}`)] : []),
  ];
}

const utc = (time: number): string => new Date(time).toISOString().replace(/T(.{8}).*/, " $1 UTC");

export interface Heading {
  speaker: string;
  byline: string;
}

/** Returns a function that gives each message's heading in order. Later steps of the same answer get none. */
export function createHeadings(): (message: Message, session: Session) => Heading | undefined {
  let last = "";
  return (message, session) => {
    const [speaker, facts] = [speakerOf(message), [message.about?.model, removalReasonOf(message, session)]];
    const previous = last;
    last = JSON.stringify([speaker, facts]);
    if (last === previous && !beginsTurn(message)) return undefined;
    return { speaker, byline: [utc(message.created), ...facts].filter(Boolean).join(" · ") };
  };
}

export function sessionByline(session: Session): string {
  const { id, about, directory, parentId, activeAt } = session;
  const origin = parentId
    ? `Subagent of ${parentId}`
    : isFork(session) && `Fork of ${about?.fork?.ofId ?? "another session"}`;
  return [origin, directory, about?.branch, utc(about?.created ?? activeAt), id].filter(Boolean).join(" · ");
}
