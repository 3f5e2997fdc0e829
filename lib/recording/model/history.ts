// The stored state of an import of an engine's history.

import type { SessionId } from "../../transcript/ids";
import type { SourceSession } from "../../transcript/raw";

/** A session that the user has asked to import from an engine's history. */
export interface BacklogRow extends SourceSession {
  engine: string;
}

/** The progress of an import of an engine's history. The sessions to read are in the `backlog` table. */
export interface HistoryJob {
  total: number;
  done: number;
  failed: { sessionId: SessionId; title: string; reason: string }[];
  state: "running" | "finished" | "cancelled";
}
