// Stores a brief where the next agent can read it.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { briefFileName } from "../lib/transcript/brief-file";
import { PRIVATE_FILE, removeOlderThan, writeIfChanged } from "./files";

/** A brief quotes a session, which the user may delete or make private later. */
const KEPT_MS = 86_400_000;
const LOOK_MS = 3_600_000;

export function keepRemovingOldBriefs(folder: string): void {
  try {
    removeOlderThan(folder, KEPT_MS);
  } catch {
    // It is tried again, and must not stop the recording.
  }
  setTimeout(keepRemovingOldBriefs, LOOK_MS, folder).unref();
}

export const removeBrief = (folder: string, sessionId: string): void =>
  rmSync(join(folder, briefFileName(sessionId)), { force: true });

export function saveBrief(folder: string, sessionId: string, text: string): string {
  const file = join(folder, briefFileName(sessionId));
  // An equal file would keep its old time.
  removeBrief(folder, sessionId);
  writeIfChanged(file, text, PRIVATE_FILE);
  return file;
}
