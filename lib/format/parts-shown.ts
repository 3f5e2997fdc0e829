// What the page and the exports agree on.
import type { Message } from "../core/records";

/** Bookkeeping, which says nothing to a reader. */
export const SILENT_PARTS = new Set(["step-start", "step-finish", "snapshot"]);
/** Not SVG, which is a document. */
export const PICTURE = /^data:image\/(?:png|jpeg|gif|webp);base64,/;

export const speakerOf = ({ compaction, info }: Message): string =>
  compaction ? "Engine" : info?.role === "user" ? "You" : info?.summary === true ? "Summary" : "Agent";
