// What the page and the exports agree on.
import type { Message } from "../transcript/records";

/** Bookkeeping, which says nothing to a reader. */
export const SILENT_PARTS = new Set(["step-start", "step-finish", "snapshot"]);

export const speakerOf = ({ compaction, info }: Message): string =>
  compaction ? "Engine" : info?.role === "user" ? "You" : info?.summary === true ? "Summary" : "Agent";
