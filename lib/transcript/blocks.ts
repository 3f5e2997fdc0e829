// The content of a message, in terms that are the same for every agent. Blocks are never stored: an interpreter
// makes them from the message's parts each time.
import type { SessionId } from "./ids";
import type { PartFlags } from "./records";

export type ToolKind = "shell" | "read" | "edit" | "search" | "fetch" | "subagent" | "other";

export interface Todo {
  content: string;
  status: string;
}

export interface Question {
  question: string;
  options: string[];
  answers: string[];
}

/** A change to one file: the agent's patch, or else the text that it replaced and the text that it wrote. */
export interface Edit {
  file?: string;
  patch?: string;
  before?: string;
  after?: string;
}

export interface Attachment {
  name?: string;
  mime?: string;
  url: string;
}

export interface ToolCall {
  /** The agent's name for the tool. */
  name: string;
  callId: string;
  kind: ToolKind;
  /** The call in a few words, or the whole of a command. */
  title: string;
  /** Those that it read or changed. */
  files: string[];
  input: unknown;
  output: string;
  /** `output` less the agent's own remark that it was cut short, if it was. */
  printed?: string;
  /** `output` less the tags in which the agent wraps it for the model, if it does. */
  unwrapped?: string;
  /** `output` less what the agent tells its model to do next, where it does. This is what memory is sent. */
  result?: string;
  /** The model's call of the script that made this call, if there was one. */
  scriptCallId?: string;
  /** What it gave back besides text, such as a picture. */
  attachments: Attachment[];
  outcome: "ok" | "failed" | "stopped" | "waiting";
  /** The agent's own word for how far the call came, which memory servers hold. A call without one is not sent. */
  status?: string;
  /** What went wrong, if the agent or the command's exit code says that something did. */
  failure?: string;
  /** Why it failed, where the agent calls it completed. Memory servers hold the agent's word, so this is not a `failure`. */
  mishap?: "timed out" | "invalid call";
  /** Of a command that ran to its end and failed. */
  exitCode?: number;
  startedAt?: number;
  durationMs?: number;
  /** The agent no longer gives the output to the model. */
  pruned: boolean;
  edits: Edit[];
  todos: Todo[];
  questions: Question[];
  /** The session that it started. */
  subagent?: SessionId;
}

export type BlockContent =
  /** `title` stands for a prompt that a program wrote. */
  | { type: "text"; text: string; title?: string }
  | { type: "reasoning"; text: string }
  | { type: "tool"; call: ToolCall }
  | ({ type: "attachment" } & Attachment)
  /** The user hands the prompt, or a task of its own, to one of the agent's subagents. */
  | { type: "delegation"; to: string; title?: string; text: string }
  /** What a memory plugin added to a prompt. */
  | { type: "recalled"; text: string }
  /** After an "overflow" the agent repeats the prompt that overflowed. `tailStartId` is the first message kept as it is. */
  | { type: "compaction"; cause: "overflow" | "automatic" | "request"; tailStartId?: string }
  | { type: "note"; of: "retry"; reason: string; attempt?: number }
  | { type: "note"; of: "changed files"; files: string[] }
  | { type: "note"; of: "switch"; what: "agent" | "model"; to: string }
  /** The session went on in another folder. */
  | { type: "note"; of: "move"; from: string; to: string }
  /** Kept so that it can be shown as it came. `text` is whatever in it looks worth searching. */
  | { type: "unknown"; name: string; text: string; raw: unknown };

export type Block = BlockContent &
  PartFlags & {
    /** That of the part that it was made from. */
    id: string;
    /** The agent put it into the message, and the speaker did not say it. */
    added?: boolean;
    /** The agent marks it, and all before it, as imported from another agent. */
    fromOtherAgent?: boolean;
    /** The agent shows it, and does not give it to the model. */
    ignored?: boolean;
    /** It belongs to an attempt that the agent gave up and began again. */
    abandoned?: boolean;
  };

/** An attachment that is safe to show. Not SVG, which is a document. */
export const PICTURE = /^data:image\/(?:png|jpeg|gif|webp);base64,/;

/** Whether the message's speaker wrote it. */
export const isSaid = (block: Block): block is Block & { type: "text" } => block.type === "text" && !block.added;

export const saidIn = (blocks: readonly Block[]): string[] => blocks.filter(isSaid).map(({ text }) => text);

export const callsIn = (blocks: readonly Block[]): ToolCall[] =>
  blocks.flatMap((block) => (block.type === "tool" ? block.call : []));

/** The id of the block for what a program put above the user's words, in the part with this id. */
export const addedIdOf = (partId: string): string => `${partId}.added`;
