// A running agent that serves its sessions over HTTP. It is only ever read, and it throws `RequestFailure` for
// whatever the server or the network does wrong.

import { isFailureOfKind } from "../connection/failure";
import type { LiveChange } from "../transcript/changes";
import type { SessionId } from "../transcript/ids";
import type { Project } from "../transcript/project";
import type { SourceMessage, SourceSession } from "../transcript/raw";
import type { ReportedRecall } from "../transcript/records";
import type { Activity } from "../transcript/run";

/** The largest event, or page of messages, that is read. */
export const FRAME_LIMIT = 128 * 1024 * 1024;

export interface EngineAccess {
  url: string;
  username: string;
  password: string;
  timeoutMs: number;
  fetch: (url: string, init: RequestInit) => Promise<Response>;
  signal?: AbortSignal;
  /** In place of `FRAME_LIMIT`. */
  limit?: number;
}

export type EngineEvent =
  | LiveChange
  | { kind: "connected" | "heartbeat" | "ignored" }
  | { kind: "too-large" }
  | { kind: "engine-error"; message: string }
  | { kind: "unknown"; type: string }
  | { kind: "malformed"; reason: string };

export interface Piece {
  events: EngineEvent[];
  bytes: number;
}

export interface Listing<T> {
  items: T[];
  /** Rows that could not be read, or were too large. */
  skipped: number;
  /** Leads to older rows, if there are any. */
  cursor?: string;
}

export interface Pairing {
  /** Spends a link, given its path. Resolves with a token, which stands in for the password. */
  redeem(path: string): Promise<string>;
  /** When the token in use should be renewed. Never, for a password. */
  renewAt: number;
  lapsesAt: number;
  renew(): Promise<string>;
}

export interface Engine {
  url: string;
  /** That of the source which reads it. */
  format: string;
  /** Fails as "wrong-server" if something other than this source's agent answers. */
  version(): Promise<string>;
  /** Begins with "connected". */
  events(signal: AbortSignal): AsyncGenerator<Piece>;
  /** Newest update first. `cursor` may skip rows with an equal time, so only a larger `limit` is sure to be complete. */
  sessions(query: { limit: number; start?: number; cursor?: string }): Promise<Listing<SourceSession>>;
  /** This and the requests below may make the engine load the session's project, with its plugins. */
  session(id: SessionId): Promise<SourceSession>;
  /** The newest messages before `cursor`, at most `limit`, oldest first. Their sequence counts for more than their orders. */
  messages(id: SessionId, limit: number, cursor?: string): Promise<Listing<SourceMessage>>;
  /** All that the engine has run in. `directory` is that of a session which has just been read. */
  projects(directory: string): Promise<Project[]>;
  /** Undefined unless the engine is working on the session. */
  activity(id: SessionId, directory: string): Promise<Activity | undefined>;
  /** Asked of a session that reads as empty: why it has messages that the engine does not give out, if it has. */
  whyUnrecordable(id: SessionId): Promise<string | undefined>;
  /** Asks the memory plugin about the latest prompts. None without a plugin that tells. It starts the project's plugins. */
  recalls?: (id: SessionId, directory: string) => Promise<ReportedRecall[]>;
  pairing?: Pairing;
}

export type Identified = { engine: Engine; version: string } | { failure: unknown; refusedBy?: string };

/** Finds which of several clients of one address it answers to. Otherwise gives the failure that says most. */
export async function identifyEngine(candidates: readonly Engine[]): Promise<Identified> {
  let failure: unknown;
  for (const engine of candidates) {
    try {
      return { engine, version: await engine.version() };
    } catch (error) {
      if (!isFailureOfKind(error, "wrong-server"))
        return { failure: error, refusedBy: isFailureOfKind(error, "auth") ? engine.format : undefined };
      failure ??= error;
    }
  }
  return { failure };
}
