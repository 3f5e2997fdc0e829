// Reclassifies what an earlier release stored: which messages are copies, and which text the user wrote. Nothing that
// was sent is removed, and nothing is sent. Delivery waits until every session has been reclassified.

import { noteSentWrongly } from "../../../delivery/model/exposure";
import { exclusionOf } from "../../../privacy/projects";
import { isFileBased } from "../../../sources/agents";
import { sourceOf } from "../../../sources/registry";
import type { Message } from "../../../transcript/message";
import { firstSpellingProjectId } from "../../../transcript/project";
import { foldersOf } from "../../../transcript/session";
import type { Database } from "../../core/database";
import { messagesOf } from "../../core/message-ranges";
import { changeConfig, readConfig } from "../../core/meta";
import { sessionIdsAfter } from "../../core/sessions";
import type { Draft } from "../../edit/draft";
import { scopeOf } from "../../edit/edit";
import { editTranscripts } from "../../edit/edit-transcripts";

const BATCH = { messages: 200, bytes: 4_000_000 };

function* batchesOf(messages: readonly Message[]): Generator<string[]> {
  let [ids, bytes] = [[] as string[], 0];
  for (const message of messages) {
    ids.push(message.id);
    bytes += message.bytes;
    if (ids.length < BATCH.messages && bytes < BATCH.bytes) continue;
    yield ids;
    [ids, bytes] = [[], 0];
  }
  yield ids;
}

function readAgain({ sessions, entries, config }: Draft): void {
  for (const session of sessions.values()) {
    if (session.info) session.about = sourceOf(session.format).interpreter.session(session.info);
    const wasMisspelt = foldersOf(session).some((folder) => firstSpellingProjectId(folder) && !/^[a-z]:/i.test(folder));
    if (wasMisspelt && exclusionOf(session, config) === "excluded project") noteSentWrongly(session, "folder");
  }
  for (const entry of entries.values()) {
    if (entry.info && isFileBased(entry.message)) entry.message.about = entry.interpreter.message(entry.info);
    entry.changed = "body";
    // Reclassifying is not activity, so it must not postpone an idle flush.
    entry.quietSince = entry.message.changedAt;
  }
}

/** Reclassifies the next session. Resolves with false once none is left. */
export async function reclassifyNext(db: Database, now: number): Promise<boolean> {
  const { reclassifiedTo } = await readConfig(db);
  if (reclassifiedTo === undefined) return false;
  const [id] = await sessionIdsAfter(db, reclassifiedTo, 1);
  if (id)
    for (const ids of batchesOf(await messagesOf(db, id)))
      await editTranscripts(db, { ...scopeOf(id, ids), bodies: true, wereStored: true }, now, readAgain);
  await changeConfig(db, (config) => ({ ...config, reclassifiedTo: id }));
  return id !== undefined;
}
