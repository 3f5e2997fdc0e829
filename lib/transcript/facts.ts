// Metadata of a session or a message, in types that are the same for every agent. It is stored in the `about` field.
import type { SessionId } from "./ids";

export interface SessionFacts {
  title?: string;
  /** The session's working directory. Empty if it is not known. */
  directory: string;
  /** Earlier working directories of the session, if the agent reports them. */
  otherFolders?: string[];
  /** The git branch on which the session last worked, if the agent records it. */
  branch?: string;
  /** For a subagent, the session that started it. A fork has no parent. */
  parentId?: SessionId;
  /** What the agent reports about the session that this one was forked from, and about that session's own origins. */
  fork?: {
    ofId?: SessionId;
    ofTitles?: string[];
    /** The agent says that the session starts with copied messages. The original's file might not have been read. */
    holdsCopy?: boolean;
    /** The copied messages were given new timestamps. */
    restamped?: boolean;
  };
  /** When the session's file was created. This and `inBackground` help to tell an unmarked copy from its original. */
  fileCreated?: number;
  inBackground?: boolean;
  /** A program started the session, not the user. */
  byProgram?: boolean;
  /** The agent's id for the project. Null outside a repository, and absent if the agent does not report one. */
  projectId?: string | null;
  created: number;
  /** When the agent last changed the session, according to its session list. */
  updated: number;
  archived: boolean;
  /** The first message that the user has undone in the agent. */
  revertedId?: string;
  /** The ranges that the user has undone, for an agent that keeps undone messages and continues after them. */
  rewinds?: Rewind[];
  /** The agent's own running total, in tokens and dollars. It leaves out copied messages and subagents. */
  totals?: { tokens: Tokens; cost: number };
}

/** Undone messages: those created between two times. With `fromOrdinal`, only those whose ordinal is at least that. */
export interface Rewind {
  from: number;
  to: number;
  fromOrdinal?: number;
}

export type Role = "user" | "assistant" | "other";

/** The categories do not overlap: each token is counted once. */
export interface Tokens {
  input: number;
  output: number;
  reasoning: number;
  cacheRead: number;
  cacheWrite: number;
}

/** One request to a model, with everything that decides its price. */
export interface ModelRequest {
  tokens: Tokens;
  /** Only if it differs from the message's model. */
  model?: string;
  /** A service tier that has its own prices, such as "fast" or "flex". */
  tier?: string;
  /** How many of the `cacheWrite` tokens are kept for an hour. */
  oneHourCacheWrite?: number;
  /** If `tokens` sums several passes of the model: the longest input of one pass. Long inputs can cost more. */
  contextTokens?: number;
  /** The request had to be served in the United States, which costs more. */
  isUsOnly?: boolean;
  /** Searches that the provider ran, and bills by the search. */
  webSearches?: number;
}

/** Only the error's name and message are kept, because a provider's headers and body can contain secrets. */
export interface AgentError {
  name: string;
  message: string;
  /** The user stopped the answer, and nothing went wrong. */
  aborted: boolean;
}

export interface MessageFacts {
  role: Role;
  created: number;
  completed?: number;
  /** The agent has finished writing the message. One of its tool calls may still be running. */
  whole: boolean;
  /**
   * The id of the prompt that began the turn, if the agent reports it. For a summary, the id of its compaction message.
   */
  replyTo?: string;
  /**
   * An id that is preserved when the message is copied to another session. All messages of a turn may have the same
   * one.
   */
  sharedId?: string;
  /** For a prompt, if the agent reports it: whether a person typed it or a script started the session with it. */
  enteredBy?: "person" | "script";
  /** The agent's own sequence number for the message, if the agent describes rewinds by that number. */
  ordinal?: number;
  /** The message is the summary that a compaction wrote in place of earlier messages. */
  summary?: boolean;
  /**
   * The message has no content: it marks the end of a run, or only its usage is known. It is not shown, and not counted
   * among the messages.
   */
  silent?: boolean;
  model?: string;
  provider?: string;
  /** Absent if the agent reported no usage, which is different from zero. */
  tokens?: Tokens;
  /** In dollars. */
  cost?: number;
  error?: AgentError;
}

/** Metadata that needs the message's body. Unlike `MessageFacts`, it is computed on each use and not stored. */
export interface MessageDetails extends Pick<MessageFacts, "cost"> {
  /** Empty or absent if the agent reported no usage. */
  requests?: ModelRequest[];
  /** The agent's mode or subagent type that answered, such as "plan". */
  agent?: string;
  /** The answer was cut off at the model's output limit. */
  hitLengthLimit?: boolean;
}
