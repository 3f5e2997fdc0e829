// The fake OpenViking's memories: files with a text, a trailer and a time.
import { createHash } from "node:crypto";
import { EXTRACTION, toRemember } from "../rig/model.ts";

const TRAILER = '\n\n<!-- MEMORY_FIELDS\n{\n  "version": 1\n}\n-->';
const textOf = (file) => file.split("\n\n<!-- MEMORY_FIELDS")[0];

export function createFakeMemories(root) {
  /** The memory files, keyed by URI. */
  const files = new Map();
  let second = 1_798_000_000;

  const memories = {
    files,
    /** The server's clock, which advances by a second at each write. */
    now: () => ++second * 1000,
    uriOf: (topic) => `${root}/memories/preferences/default/${topic}.md`,
    text: (uri) => files.get(uri) && textOf(files.get(uri).file),
    write(uri, content) {
      const trailer = files.get(uri)?.file.slice(memories.text(uri).length) ?? TRAILER;
      files.set(uri, { file: content.includes("MEMORY_FIELDS") ? content : content + trailer, at: memories.now() });
    },
    hasHash: (uri, hash) => files.has(uri) && createHash("sha256").update(files.get(uri).file).digest("hex") === hash,
    /** Extracts the memories that the scripted model would, and returns the archive's `memory_diff.json`. */
    extract(transcript, hasPrompt = true) {
      const asked = toRemember(transcript).map(([topic, text]) => [memories.uriOf(topic), text]);
      const usual = transcript.includes(EXTRACTION.empty)
        ? []
        : [[`${root}/memories/tests.md`, "- Wants a test with every fix"]];
      const operations = { adds: [], updates: [], deletes: [] };
      for (const [uri, after] of asked.length > 0 ? asked : usual) {
        // The scripted model gives the default memory a new name each time.
        const before = asked.length > 0 ? memories.text(uri) : undefined;
        if (before !== after) operations[before === undefined ? "adds" : "updates"].push({ uri, before, after });
        memories.write(uri, after);
      }
      const skipped_operations = hasPrompt
        ? []
        : [{ memory_type: "events", reason_code: "no_writable_target", reason: "No writable target" }];
      return JSON.stringify({ extracted_at: new Date(memories.now()).toISOString(), operations, skipped_operations });
    },
  };
  return memories;
}
