// An engine is a running agent that serves its sessions over HTTP. Its client only reads, and throws `RequestFailure`
// for every server or network error.

import { isFailureOfKind } from "../../connection/failure";
import type { LiveChange } from "../../transcript/changes";
import type { SessionId } from "../../transcript/ids";
import type { ReportedRecall } from "../../transcript/message";
import type { Project } from "../../transcript/project";
import type { SourceMessage, SourceSession } from "../../transcript/raw";
import type { Activity } from "../../transcript/run-state";

/** The largest event, or page of messages, that is read. */
export const FRAME_LIMIT = 128 * 1024 * 1024;

export interface EngineAccess {
  url: string;
  username: string;
  password: string;
  timeoutMs: number;
  fetch: (url: string, init: RequestInit) => Promise<Response>;
  signal?: AbortSignal;
  /** Overrides `FRAME_LIMIT`. */
  limit?: number;
}

export type EngineEvent =
  | LiveChange
  | { kind: "connected" | "heartbeat" | "ignored" }
  | { kind: "too-large" }
  | { kind: "engine-error"; message: string }
  | { kind: "unknown"; type: string }
  | { kind: "malformed"; reason: string };

export interface EventBatch {
  events: EngineEvent[];
  bytes: number;
}

export interface Listing<T> {
  items: T[];
  /** The number of rows that were malformed or too large. */
  skipped: number;
  /** The cursor for the next, older page, if there is one. */
  cursor?: string;
}

export interface Pairing {
  /** Redeems a pairing link, given its path. Resolves with a token, which is then used as the password. */
  redeem(path: string): Promise<string>;
  /** When the current token should be renewed. Infinite for a password. */
  renewAt: number;
  expiresAt: number;
  renew(): Promise<string>;
}

export interface Engine {
  url: string;
  /** The format of the source that this client belongs to. */
  format: string;
  /** Rejects with "wrong-server" if something other than this source's agent responds. */
  version(): Promise<string>;
  /** The first event is "connected". */
  events(signal: AbortSignal): AsyncGenerator<EventBatch>;
  /**
   * Most recently updated first. Paging by `cursor` may skip rows with equal times, so only a larger `limit` is sure to
   * be complete.
   */
  sessions(query: { limit: number; start?: number; cursor?: string }): Promise<Listing<SourceSession>>;
  /** This and the requests below may make the engine load the session's project, with its plugins. */
  session(id: SessionId): Promise<SourceSession>;
  /**
   * The newest `limit` messages before `cursor`, oldest first. Their sequence takes precedence over their `order`
   * values.
   */
  messages(id: SessionId, limit: number, cursor?: string): Promise<Listing<SourceMessage>>;
  /** Every project that the engine has run in. `directory` must be that of a session which has just been read. */
  projects(directory: string): Promise<Project[]>;
  /** Undefined unless the engine is working on the session. */
  activity(id: SessionId, directory: string): Promise<Activity | undefined>;
  /** For a session that reads as empty: if it has messages that the engine does not return, explains why. */
  whyUnrecordable(id: SessionId): Promise<string | undefined>;
  /**
   * Asks the memory plugin what it recalled for the latest prompts. Empty if there is no such plugin. This starts the
   * project's plugins.
   */
  recalls?: (id: SessionId, directory: string) => Promise<ReportedRecall[]>;
  pairing?: Pairing;
}

export type Identified = { engine: Engine; version: string } | { failure: unknown; refusedBy?: string };

/** Finds the client that recognises the engine at an address. If none does, returns the most informative failure. */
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
