// All that Keptlog needs from one agent. Each source must pass `test/contract/source-suite.ts`.
import type { Advice } from "../connection/health";
import type { Interpreter } from "../transcript/interpreter";
import type { SourceMessage, SourceSession } from "../transcript/raw";
import type { FullMessage, Session, StoredMessage } from "../transcript/records";
import type { Engine, EngineAccess } from "./engine";
import type { FileContent } from "./file-content";
import type { Journal, JournalPlace } from "./journal";

/** All of a source but what reads its records. */
export interface Agent {
  /** The name of its records' shape. It is stored with each of them, so it can never change. */
  format: string;
  /** The agent's name, as its users know it. */
  agent: string;
  /** What memory servers' own plugins call the agent in the names of its sessions. */
  shortName: string;
  /** What memory servers' own importers call it, if they read its files. */
  importerName?: string;
  /** Matches its parts' ids, if another format can hold the same messages under others. */
  partIds?: RegExp;
  /** The arguments of the command that carries a session on, when it is run in the session's folder. */
  resume(id: string): string[];
  /** For an agent that serves its sessions over HTTP. */
  server?: {
    /** The agent and its major version. */
    name: string;
    /** The newest version that the tests run. */
    tested: string;
    /** Matches the end of a path that belongs to the agent's own pages or routes, and not to its address. */
    ownPaths: RegExp;
    /** The session that the agent's web UI shows at this path. */
    sessionAt(path: string): string | undefined;
    /** Where the web UI of the engine at `url` shows a session. */
    tabOf(engine: { url: string; version?: string }, id: string, directory: string): string;
    /** What to do when nothing answers at a port of this machine. */
    whenAbsent(port: string): Advice;
    /** What to do when it refuses us. `detail` is its client's own reason. */
    whenRefused(detail: string, host: string): Advice;
    /** For an agent that lets a client in by a link. Its `Engine` then has `pairing` too. */
    pairing?: {
      /** Where it listens unless it is told otherwise. Keptlog looks there without being asked. */
      services: string[];
      /** Prints a link. */
      command: string;
      linkPath: RegExp;
    };
    /** Imports its client when called, so that the pages, which only interpret, do not load it. */
    connect(access: EngineAccess): Promise<Engine>;
  };
  /** For an agent that appends lines to files of its own. They are imported as they are, and the companion follows them. */
  journal?: {
    place: JournalPlace;
    load(): Promise<Journal>;
  };
  files: {
    /** What its exports hold, to end the sentence "it has no…". An agent with a journal needs none. */
    contents?: string;
    /** Knows a file of the agent's that cannot be imported by how it begins. `what` ends the sentence "This is…". */
    lookalike?: { start: RegExp; what: string };
    /** Writes a good export. */
    command?: string;
    /** Imports the code for them when called, as `connect` does. */
    load(): Promise<SessionFiles>;
  };
}

export interface Source extends Agent {
  interpreter: Interpreter;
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
  /** Writes a message of another format, if the agent can go on with such a session. */
  foreign?(full: FullMessage): string;
  close: string;
}

export interface SessionFiles {
  /** Those that are in this format. Throws an error that names the cause if one is damaged. */
  read(file: FileContent): FileSession[];
  /** Writes a file that the agent can import, and that `read` reads. */
  writer(): RawWriter;
}
