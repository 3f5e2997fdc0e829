import type { Extraction, MemorySession } from "../destinations/destination";
import { plural } from "../format/plural";
import type { SessionId } from "../transcript/ids";

/** One archive on the server, and what extraction made of it. */
export interface Commit {
  destination: string;
  sessionId: SessionId;
  memory: MemorySession;
  archive: number;
  at: number;
  messages: number;
  /** Those that Keptlog wrote. Earlier releases did not keep them. */
  messageIds?: string[];
  /** It holds answers alone, so extraction has nobody to file their events under. */
  lacksPrompt?: boolean;
  /** That of the outbox row which it took. */
  batch?: string;
  extraction: Extraction;
  /** Indexed. When its extraction was found to have failed. Null once the user has dismissed that. */
  failedAt?: number | null;
  /** Indexed. Its memories have yet to be given their origin. */
  untraced?: 1;
  /** Indexed. When to ask about a running extraction. */
  checkAt?: number;
}

export const untracedIf = (extraction: Extraction): Commit["untraced"] =>
  extraction.state === "done" && extraction.memories.length > 0 ? 1 : undefined;

/** An earlier release, which did not keep the time of an extraction, kept no origins either. */
export const traceIfOld = (commit: Commit): Commit =>
  commit.extraction.state === "done" && !commit.extraction.at
    ? { ...commit, untraced: untracedIf(commit.extraction) }
    : commit;

/** An earlier release did not mark its failed extractions. */
export const markIfFailed = (commit: Commit): Commit =>
  commit.extraction.state === "failed" && commit.failedAt === undefined ? { ...commit, failedAt: commit.at } : commit;

export function describeExtraction(extraction: Extraction): string {
  if (extraction.state !== "done") return extraction.state === "running" ? "extracting" : "extraction failed";
  if (extraction.off) return "extraction is off on the server";
  const made = plural(extraction.memories.length, "memory", "memories");
  return extraction.skipped ? `${made}, ${extraction.skipped.length} skipped by the server` : made;
}
