// What an agent may ask the extension, through its hook, the MCP server or the `keptlog` command. None of it changes
// anything that is stored. `lib/recall/` answers, under the user's privacy rules.

/** As the asking program describes itself. This guards against accidents, and not against a program that lies. */
export interface Caller {
  /** Such as "Codex". */
  agent: string;
  /** Its working folder, which decides its project. */
  folder: string;
  sessionId?: string;
}

/** A hook ends within this time, whatever the extension or the memory server does. */
export const RECALL_LIMIT_MS = 2000;

/** These are in characters, and keep a request under the socket's limit. */
export const MAX_PROMPT_LENGTH = 10_000;
export const MAX_QUERY_LENGTH = 1000;

export interface RecallRequest {
  /** The session has just begun or been resumed. After a compaction, its model no longer has what it was given. */
  start?: "begun" | "compacted";
  prompt?: string;
  /** This is only the start of the prompt, which cannot be masked reliably. */
  isCut?: boolean;
  /** The agent also has the memory server's own plugin, with its recall on. */
  isBesidePlugin?: boolean;
}

export interface RecallAnswer {
  /** For the model. */
  context?: string;
  /** For the user, once in a session. */
  notice?: string;
  /** The prompt names the file of a brief that this caller may be given, in place of memories. */
  allowsBrief?: boolean;
}

/** Both forms are marked as a quotation. */
export interface Answer {
  text: string;
  json: object;
}

export interface Continuation {
  /** Starts the agent in the session's folder, with a prompt that names `file`. */
  command: string;
  file: string;
  session: string;
}

/** Stands for a session's id, and means the project's latest session other than the caller's own. */
export const LATEST_SESSION = "latest";

/** `session` may be the start of an id. Turns and pages are counted from 1. */
export interface AgentRequests {
  recall(caller: Caller, request: RecallRequest): RecallAnswer;
  search(caller: Caller, request: { query: string; page?: number }): Answer;
  read(caller: Caller, request: { session: string; turn?: number; page?: number }): Answer;
  /** `line` is the line's text. */
  blame(caller: Caller, request: { path: string; line?: string; page?: number }): Answer;
  brief(caller: Caller, request: { session: string }): Answer;
  /** Has the companion write the brief to a file. */
  continue(caller: Caller, request: { session: string; agent: string }): Continuation;
}
