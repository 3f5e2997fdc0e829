// All that Keptlog needs from one agent. Each source must pass `test/contract/source-suite.ts`.
import type { Interpreter } from "../transcript/interpreter";
import type { SourceMessage, SourceSession } from "../transcript/raw";
import type { Session, StoredMessage } from "../transcript/records";
import type { Engine, EngineAccess } from "./engine";

export interface Source {
  /** The name of its records' shape. It is stored with each of them, so it can never change. */
  format: string;
  /** The agent's name, as its users know it. */
  agent: string;
  /** What memory servers' own plugins call the agent in the names of its sessions. */
  shortName: string;
  interpreter: Interpreter;
  /** For an agent that serves its sessions over HTTP. */
  server?: {
    /** Matches the end of a path that belongs to the agent's own pages or routes, and not to its address. */
    ownPaths: RegExp;
    /** The session that the agent's web UI shows at this path. */
    sessionAt(path: string): string | undefined;
    /** Imports its client when called, so that the pages, which only interpret, do not load it. */
    connect(access: EngineAccess): Promise<Engine>;
  };
  files: {
    /** What its files hold, to end the sentence "it has no…". */
    contents: string;
    /** How the user gets a good file. */
    cure: string;
    /** Imports the code for them when called, as `connect` does. */
    load(): Promise<SessionFiles>;
  };
}

export interface FileSession {
  session: SourceSession;
  /** The file did not describe the session, so `session` was made from its messages. */
  rebuilt: boolean;
  messages: SourceMessage[];
}

/** Writes one session in pieces, so that none has to be held whole. */
export interface RawWriter {
  open(session: Session): string;
  message(stored: StoredMessage, session: Session): string;
  close: string;
}

export interface SessionFiles {
  /** None if the text is not in this format. Throws an error that names the cause if it is, and is damaged. */
  read(text: string): FileSession[];
  /** Writes a file that the agent can import, and that `read` reads. */
  writer(): RawWriter;
}
