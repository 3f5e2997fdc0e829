// What a source says about a session or a message as a whole, in terms that are the same for every agent.
import type { SessionId } from "./ids";

export interface SessionFacts {
  title?: string;
  /** Empty if it is not known. */
  directory: string;
  /** The other folders that it has been in, if the agent tells. */
  otherFolders?: string[];
  /** The session that started this one as its subagent. A fork has none. */
  parentId?: SessionId;
  /** As much as the agent says of the session that this one was forked from, and of those that it came from in turn. */
  fork?: {
    ofId?: SessionId;
    ofTitles?: string[];
    /** The agent marks the session as beginning with a copy, in a file that may be read without its origin's. */
    holdsCopy?: boolean;
    /** Its copies have new times. */
    restamped?: boolean;
  };
  /** When its file was begun, and whether it was sent to the background. These tell an unmarked copy from its origin. */
  fileCreated?: number;
  inBackground?: boolean;
  /** A program started it for its own ends. */
  byProgram?: boolean;
  /** The agent's id for its project. Null if it is in no repository, and absent if the agent does not say. */
  projectId?: string | null;
  created: number;
  /** When the agent last changed it, as far as its listing shows. */
  updated: number;
  archived: boolean;
  /** The first of the messages that the user has taken back. */
  revertedId?: string;
  /** For an agent that keeps what was taken back, and goes on after it. */
  rewinds?: Rewind[];
}

/** The messages made from one time until another, and with `fromOrdinal` only those that have no lower ordinal. */
export interface Rewind {
  from: number;
  to: number;
  fromOrdinal?: number;
}

export type Role = "user" | "assistant" | "other";

/** No token counts under two of these. */
export interface Tokens {
  input: number;
  output: number;
  reasoning: number;
  cacheRead: number;
  cacheWrite: number;
}

/** Only its name and text: a provider's headers and body can hold secrets. */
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
  /** The agent has finished writing it. One of its tool calls may still be running. */
  whole: boolean;
  /** The prompt that began its turn, if the agent says. For a summary, the message that marks its compaction. */
  replyTo?: string;
  /** An id that only this message and its copies have. The messages of one turn may share it. */
  sharedId?: string;
  /** For a prompt, if the agent says: a person typed it, or a script started the session with it. */
  enteredBy?: "person" | "script";
  /** The agent's own count of where it stands, if it tells of a rewind by that. */
  ordinal?: number;
  /** It is what a compaction left in place of earlier messages. */
  summary?: boolean;
  /** It only marks the end of a run. It is kept for the agent's own export, and is neither shown nor counted. */
  silent?: boolean;
  model?: string;
  provider?: string;
  /** Absent if the agent did not say, which is not the same as none. */
  tokens?: Tokens;
  /** In dollars. */
  cost?: number;
  error?: AgentError;
}

/** What only a message's body tells. Unlike its facts, this is worked out each time, and not stored. */
export interface Details extends Pick<MessageFacts, "tokens" | "cost"> {
  /** Which of the agent's own agents or modes answered, such as "plan". */
  agent?: string;
  /** The answer reached the model's limit of length. */
  cutOff?: boolean;
}
