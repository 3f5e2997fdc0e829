// A source is Keptlog's code for one agent. Each must pass `test/contract/source-suite.ts`.
import type { Advice } from "../connection/health";
import type { Block } from "../transcript/blocks";
import type { Interpreter } from "../transcript/interpreter";
import type { FullMessage, StoredMessage } from "../transcript/message";
import type { SourceMessage, SourceSession } from "../transcript/raw";
import type { Session } from "../transcript/session";
import type { Engine, EngineAccess } from "./http/engine";
import type { FileContent } from "./import/file-content";
import type { JsonlReader, TranscriptLocation } from "./jsonl/reader";

/** A source without its interpreter, which is too large for the popup. */
export interface Agent {
  /** The name of the agent's record format. It is stored with every record, so it can never change. */
  format: string;
  /** The agent's name, as its users know it. */
  agent: string;
  /** The prefix for this agent that memory servers' own plugins use in session names. Lower-case letters only. */
  shortName: string;
  /** The agent's name in memory servers' own importers, if they read its files. */
  importerName?: string;
  /** Matches this format's part ids. Needed only if another format can have the same messages with other part ids. */
  partIds?: RegExp;
  /** The command that resumes a session, as a list of arguments. It is run in the session's folder. */
  resume(id: string): string[];
  /** The command that begins a session with the prompt that follows it, as a list of arguments. */
  start?: string[];
  /** For an agent that serves its sessions over HTTP. */
  server?: {
    /** The agent and its major version. */
    name: string;
    /** The newest version that the tests run. */
    tested: string;
    /** Matches the agent's own pages and routes at the end of a path, which are removed from a pasted address. */
    ownPaths: RegExp;
    /** The id of the session that the agent's web UI shows at this path. */
    sessionAt(path: string): string | undefined;
    /** The URL of a session in the web UI of the engine at `url`. */
    tabOf(engine: { url: string; version?: string }, id: string, directory: string): string;
    /** The advice for when nothing answers at a local port. */
    whenAbsent(port: string): Advice;
    /** The advice for when the engine rejects our credentials. `detail` is the client's error message. */
    whenRefused(detail: string, host: string): Advice;
    /** For an agent that authorises clients with a link. Its `Engine` must have `pairing` too. */
    pairing?: {
      /** The agent's default addresses, which Keptlog probes automatically. */
      services: string[];
      /** The command that prints a pairing link. */
      command: string;
      linkPath: RegExp;
    };
    /** Loads the client on demand, so that pages do not include it. */
    connect(access: EngineAccess): Promise<Engine>;
  };
  /** For an agent that appends JSON lines to its own files. Users can import those, and the companion watches them. */
  jsonl?: {
    location: TranscriptLocation;
    load(): Promise<JsonlReader>;
  };
  files: {
    /** What the agent's exports contain, to complete the sentence "it has no …". Not needed with `jsonl`. */
    contents?: string;
    /**
     * Recognises a file from this agent that cannot be imported, by its start. `what` completes the sentence "This is
     * …".
     */
    lookalike?: { start: RegExp; what: string };
    /** The command that writes an importable export. */
    command?: string;
    /** Loads the import and export code on demand. */
    load(): Promise<SessionFiles>;
  };
}

export interface Source extends Agent {
  interpreter: Interpreter;
  /** Separates the user's words from the rest of a prompt that a hook is given. Absent if it is all the user's. */
  readPrompt?(id: string, text: string): Block[];
}

export interface FileSession {
  session: SourceSession;
  /** The file had no session record, so `session` was built from its messages. */
  rebuilt: boolean;
  messages: SourceMessage[];
}

/** Writes one session piece by piece, so that it never has to be in memory as a whole. */
export interface RawWriter {
  open(session: Session): string;
  message(stored: StoredMessage, session: Session): string;
  /** Writes a message of another format. Present only if the agent can resume a session with converted messages. */
  foreign?(full: FullMessage): string;
  close: string;
}

export interface SessionFiles {
  /** Returns the file's sessions that are in this format. Throws an error that names the cause if one is damaged. */
  read(file: FileContent): FileSession[];
  /** Writes a file that the agent can import, and that `read` reads. */
  writer(): RawWriter;
}
