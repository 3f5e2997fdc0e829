// The content of a message, in types that are the same for every agent. A block is one piece of content, such as a text
// or a tool call. Blocks are never stored: the agent's interpreter builds them from the stored parts each time.
import type { SessionId } from "./ids";
import type { PartFlags } from "./raw";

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
  /** `after` replaced the whole of an existing file, whose old text the agent does not report. */
  overwrites?: boolean;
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
  /** A short description of the call. For a shell call, the whole command. */
  title: string;
  /** The files that the call read or changed. */
  files: string[];
  input: unknown;
  output: string;
  /** `output` without the agent's notice that it was truncated. Absent if there is no such notice. */
  printed?: string;
  /** `output` without the tags in which the agent wraps it for the model. Absent if there are no such tags. */
  unwrapped?: string;
  /** `output` without the agent's instructions to its model, if it has any. The memory server is sent this text. */
  result?: string;
  /** The id of the enclosing call, if the model ran a script and that script made this call. */
  scriptCallId?: string;
  /** What the tool returned besides text, such as an image. */
  attachments: Attachment[];
  outcome: "ok" | "failed" | "stopped" | "waiting";
  /** The status as the agent names it. The memory server stores this value, and a call without one is not sent. */
  status?: string;
  /** What went wrong, if the agent or the command's exit code says that something did. */
  failure?: string;
  /**
   * A failure of a call that the agent reports as completed. It is separate from `failure`, which would change what is
   * sent.
   */
  hiddenFailure?: "timed out" | "invalid call";
  /** The exit code of a command that ran to its end and failed. */
  exitCode?: number;
  startedAt?: number;
  durationMs?: number;
  /** The agent has dropped this output from the model's context. */
  pruned: boolean;
  edits: Edit[];
  todos: Todo[];
  /** For an agent that changes its list of tasks one task at a time. */
  task?: { id: string } & Partial<Todo>;
  questions: Question[];
  /** The subagent session that this call started. */
  subagent?: SessionId;
}

export type BlockContent =
  /**
   * `title` is shown in place of a prompt that a program wrote. `command` marks the pieces of a command that the user
   * ran in the agent itself, such as `/model`: the agent's note for its model, the command, and what it printed.
   */
  | { type: "text"; text: string; title?: string; command?: "note" | "input" | "output" }
  | { type: "reasoning"; text: string }
  | { type: "tool"; call: ToolCall }
  | ({ type: "attachment" } & Attachment)
  /** The user hands the prompt, or a task of its own, to one of the agent's subagents. */
  | { type: "delegation"; to: string; title?: string; text: string }
  /** What a memory plugin added to a prompt, or what Keptlog gave the agent in any way. */
  | { type: "recalled"; text: string; byKeptlog?: true }
  /**
   * After an "overflow" the agent repeats the last prompt. `tailStartId` is the first message that was not summarised.
   */
  | { type: "compaction"; cause: "overflow" | "automatic" | "request"; tailStartId?: string }
  | { type: "note"; of: "retry"; reason: string; attempt?: number }
  | { type: "note"; of: "changed files"; files: string[] }
  | { type: "note"; of: "switch"; what: "agent" | "model"; to: string }
  /** The session moved to another folder. */
  | { type: "note"; of: "move"; from: string; to: string }
  /** Content of an unknown type, kept so that it can be shown raw. `text` is the searchable text found in it. */
  | { type: "unknown"; name: string; text: string; raw: unknown };

export type Block = BlockContent &
  PartFlags & {
    /** The id of the part that this block was built from. */
    id: string;
    /** The agent inserted this block. Neither the user nor the model wrote it. */
    added?: boolean;
    /** The agent marks this block, and everything before it, as imported from another agent. */
    fromOtherAgent?: boolean;
    /** The agent shows this block to the user, but does not send it to the model. */
    ignored?: boolean;
    /** The block belongs to an attempt that the agent abandoned and retried. */
    abandoned?: boolean;
  };

/**
 * Matches an attachment that is safe to show as an image. SVG is excluded, because it can contain scripts and links.
 */
export const SAFE_IMAGE_URL = /^data:image\/(?:png|jpeg|gif|webp);base64,/;

/** Whether the block is text that the message's author wrote, as opposed to text that the agent inserted. */
export const isSpeakerText = (block: Block): block is Block & { type: "text" } => block.type === "text" && !block.added;

export const speakerTextsIn = (blocks: readonly Block[]): string[] =>
  blocks.filter(isSpeakerText).map(({ text }) => text);

export const callsIn = (blocks: readonly Block[]): ToolCall[] =>
  blocks.flatMap((block) => (block.type === "tool" ? block.call : []));

/** When a program puts text above the user's words in one part, that text becomes a separate block with this id. */
export const addedBlockId = (partId: string): string => `${partId}.added`;
