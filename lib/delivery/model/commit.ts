import type { Extraction, MemorySession } from "../../destinations/destination";
import { plural } from "../../format/plural";
import type { SessionId } from "../../transcript/ids";

/** One commit on the memory server. It creates an archive of messages, from which the server extracts memories. */
export interface Commit {
  destination: string;
  sessionId: SessionId;
  memory: MemorySession;
  archive: number;
  at: number;
  messages: number;
  /** The ids of the archived messages that Keptlog wrote. Empty in commits that format 1 stored. */
  messageIds: string[];
  /** The commit has answers but no prompt, so extraction cannot attribute its events to the user. */
  lacksPrompt?: boolean;
  /** The `batch` name of the outbox row that was committed. */
  batch?: string;
  extraction: Extraction;
  /** Indexed. When the extraction was found to have failed. Null once the user has dismissed the failure. */
  failedAt?: number | null;
  /** Indexed. The extracted memories have not yet been linked to the turns that they came from. */
  untraced?: 1;
  /** Indexed. When to poll a running extraction next. */
  checkAt?: number;
}

export const untracedIf = (extraction: Extraction): Commit["untraced"] =>
  extraction.state === "done" && extraction.memories.length > 0 ? 1 : undefined;

export function describeExtraction(extraction: Extraction): string {
  if (extraction.state !== "done") return extraction.state === "running" ? "extracting" : "extraction failed";
  if (extraction.off) return "extraction is off on the server";
  const made = plural(extraction.memories.length, "memory", "memories");
  return extraction.skipped ? `${made}, ${extraction.skipped.length} skipped by the server` : made;
}
