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
  extraction: Extraction;
  /** Indexed. When to ask about a running extraction. */
  checkAt?: number;
}

export function describeExtraction(extraction: Extraction): string {
  if (extraction.state !== "done") return extraction.state === "running" ? "extracting" : "extraction failed";
  if (extraction.off) return "extraction is off on the server";
  return plural(extraction.memories.length, "memory", "memories");
}
