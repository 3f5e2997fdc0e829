// Writes a backup's lines to the database. Each write is idempotent, so an interrupted restore can be run again.

import type { BackupHeader, BackupLine, BackupLineOf } from "../../data/model/backup-format";
import { stateOf } from "../../delivery/model/message-state";
import type { Config } from "../../settings/settings";
import { markRowChanged } from "../../transcript/draft-entry";
import type { SessionId } from "../../transcript/ids";
import type { Tombstone } from "../../transcript/tombstone";
import type { Database } from "../core/database";
import { messageIdsOf, messagesOf } from "../core/message-ranges";
import { messagesById } from "../core/messages";
import { setMeta } from "../core/meta";
import { descendantsOf, getSession } from "../core/sessions";
import { reviveFromTombstone } from "../edit/apply-tombstone";
import { findEntry } from "../edit/draft";
import type { RestoreLevel } from "../edit/edit";
import { edit, editSessions, editTransaction, restoreLevelOf, scopeOf } from "../edit/edit";
import { editTranscripts } from "../edit/edit-transcripts";
import { removeSession } from "../edit/remove-session";
import { findCopiesAgain, possibleCopiesOf } from "../forks/find";
import { deleteMessages } from "../forks/remove";
import { createOlderLogWriter } from "../log/logs";
import { restoreMemories, restoreMemorySync, saveChanges } from "../memories/memories";
import { saveRecalls } from "../memories/recalls";
import { isFromFormat6OrEarlier, noteDeliveredEarlier, upgradeLine } from "../migrations/backup";
import { keepDescendantsLocal } from "../withdrawal/keep-local";
import { saveServerFiles } from "../withdrawal/saved-files";
import { applyMessageLine, applySessionLine } from "./apply-backup";
import { createCompanionResumer } from "./restore-companion";

const BATCH = { lines: 500, characters: 2_000_000 };

export interface Restorer {
  /** `size` is the line's length. */
  add: (line: BackupLine, size: number) => Promise<void>;
  /** For each session, the number of messages skipped because the user had deleted them. */
  skippedAsDeleted: Map<SessionId, number>;
}

export interface RestoreOptions {
  header: BackupHeader;
  /** The configuration that will apply once the restore is complete. */
  after: Config;
  /** Also restore what the user has deleted since the backup was made. */
  withDeleted?: boolean;
}

export async function createRestorer(
  db: Database,
  { header, after, withDeleted }: RestoreOptions,
  now: number,
): Promise<Restorer> {
  await setMeta(db, "restoreBegan", now);
  const writeOlderLogs = await createOlderLogWriter(db, after.settings.logLimit);
  let batch: BackupLine[] = [];
  let characters = 0;
  /** Sessions that were deleted on the server, or replaced there, since the backup was made. */
  const deletedOnServer = new Set<SessionId>();
  const restoredTombstones = new Set<SessionId>();
  const skippedAsDeleted = new Map<SessionId, number>();
  const isEarlier = isFromFormat6OrEarlier(header);
  const restoreLevelFor = (id: SessionId): RestoreLevel => restoreLevelOf(withDeleted || restoredTombstones.has(id));
  let sessionLine: BackupLineOf<"session"> | undefined;
  const companionResumer = createCompanionResumer(header);

  async function writeMessages(sessionId: SessionId, lines: BackupLineOf<"message">[]): Promise<void> {
    const messageIds = lines.map((line) => line.message.id);

    const destinations = [...new Set(lines.flatMap((line) => Object.keys(line.message.receipts)))];
    const links = await db.links.bulkGet(destinations.map((destination) => [destination, sessionId]));
    // If this install has read the server itself, a receipt in the backup may be one that it has since revoked.
    const isTrusted = (destination: string, known: boolean): boolean =>
      !deletedOnServer.has(sessionId) && !(known && links[destinations.indexOf(destination)]);
    const wasPending = new Set(
      (await messagesById(db, sessionId, messageIds)).flatMap((m) => (m.state === "pending" ? m.id : [])),
    );
    const scope = { ...scopeOf(sessionId, messageIds), bodies: true, restores: restoreLevelFor(sessionId) };
    const { removed } = await editTranscripts(db, scope, now, (draft) => {
      // A deleted session returns only once it has a new message, so its line may have been dropped the first time.
      if (sessionLine?.session.id === sessionId && !draft.sessions.has(sessionId)) applySessionLine(draft, sessionLine);
      for (const line of lines) applyMessageLine(draft, line, isTrusted);
      for (const line of isEarlier ? lines : []) noteDeliveredEarlier(draft, line);
    });
    const deleted = removed.get(sessionId)?.deleted;
    if (deleted) skippedAsDeleted.set(sessionId, deleted + (skippedAsDeleted.get(sessionId) ?? 0));
    // Messages that were not pending in the backup could become pending here, for example with another server. Mark
    // them as imported, so that they are sent only if the user asks.
    const notPendingIds = lines.flatMap(({ message }) =>
      (message.state === "pending" && !deletedOnServer.has(sessionId)) || wasPending.has(message.id) ? [] : message.id,
    );
    await edit(db, scopeOf(sessionId, notPendingIds), now, (draft) => {
      const session = draft.sessions.get(sessionId);
      const configs = draft.config.connection ? [after, draft.config] : [after];
      for (const entry of draft.entries.values()) {
        if (!session || !configs.some((config) => stateOf(entry.message, session, config) === "pending")) continue;
        entry.message.imported = true;
        entry.message.choice = undefined;
        markRowChanged(entry);
      }
    });
  }

  async function writeDelivery({ sessionId, links, commits, flushing }: BackupLineOf<"delivery">): Promise<void> {
    if (deletedOnServer.has(sessionId) || !(await getSession(db, sessionId))) return;
    for (const link of links) {
      if (await db.links.get([link.destination, sessionId])) continue;
      await db.links.put(link);
      const ours = commits.filter((commit) => commit.destination === link.destination);
      await db.commits.bulkPut(ours);
    }
    if (!flushing) return;
    await editSessions(db, [sessionId], now, (session) => {
      if (session.counts.pending > 0) session.wish ??= { reason: "start-up", at: now, patient: false };
    });
  }

  /**
   * This install may already have imported the session as history. Messages that the user had deleted are deleted
   * again, and pruned ones are kept but not sent. Starred messages, and those that this install is delivering, are left
   * alone.
   */
  async function writeTombstone(tombstone: Tombstone): Promise<void> {
    const { id, through, pruned } = tombstone;
    if (await db.tombstones.get(id)) return;
    restoredTombstones.add(id);
    const [ids, stored] = [new Set(tombstone.messageIds), await messagesOf(db, id)];
    const history = stored.filter((one) => one.state === "local" && (one.created <= through || ids.has(one.id)));
    const deleted = pruned ? [] : history.filter(({ starred }) => !starred);
    const [, ...descendants] = await descendantsOf(db, id);
    await db.tombstones.put(tombstone);
    if (deleted.length > 0 && deleted.length === stored.length) {
      await editSessions(db, [id], now, (session) => tombstone.keepLocal && (session.keepLocal = true));
      return removeSession(db, id, { by: "backup" }, now);
    }
    await deleteMessages(db, id, deleted, now);
    let left = tombstone;
    await edit(db, scopeOf(id, await messageIdsOf(db, id)), now, (draft) => {
      left = reviveFromTombstone(draft, tombstone);
      for (const entry of history.flatMap((message) => findEntry(draft, id, message.id) ?? [])) {
        entry.message.imported = true;
        markRowChanged(entry);
      }
    });
    await db.tombstones.put(left);
    if (tombstone.keepLocal) await keepDescendantsLocal(db, descendants, now);
    await findCopiesAgain(db, new Set([...descendants, ...(await possibleCopiesOf(db, tombstone))]), now);
  }

  async function writeOne(line: BackupLine): Promise<void> {
    if (line.kind === "delivery") await writeDelivery(line);
    else if (line.kind === "tombstone") await writeTombstone(line.tombstone);
    else if (line.kind === "session") {
      const { id } = line.session;
      if (!restoredTombstones.has(id) && (await db.tombstones.get(id))?.onServer) deletedOnServer.add(id);
      const withdrawal = (await db.sessions.get(id))?.withdrawal;
      if (withdrawal && withdrawal.id !== line.session.withdrawal?.id) deletedOnServer.add(id);
      sessionLine = line;
      await editTranscripts(db, { sessionIds: [id], restores: restoreLevelFor(id) }, now, (draft) =>
        applySessionLine(draft, line),
      );
      if (line.session.keepLocal) await keepDescendantsLocal(db, [id], now);
    }
  }

  /** Rows that quote a session are skipped if some of that session was deleted. */
  const isKept = ({ sessionId }: { sessionId?: SessionId }): boolean => !sessionId || !skippedAsDeleted.has(sessionId);

  async function writeBatch(): Promise<void> {
    const lines = batch;
    for (const line of lines) companionResumer.note(line);
    [batch, characters] = [[], 0];
    await editTransaction(db, async () => {
      let messages: BackupLineOf<"message">[] = [];
      for (const [i, line] of lines.entries()) {
        const next = lines[i + 1];
        if (line.kind === "message") messages.push(line);
        else if (line.kind === "delivery" || line.kind === "tombstone" || line.kind === "session") await writeOne(line);
        if (line.kind !== "message" || (next?.kind === "message" && next.sessionId === line.sessionId)) continue;
        await writeMessages(line.sessionId, messages);
        messages = [];
      }
      await saveRecalls(db, lines.flatMap((line) => (line.kind === "recall" ? line.recall : [])).filter(isKept));
    });
    await saveServerFiles(db, lines.flatMap((line) => (line.kind === "copy" ? line.file : [])).filter(isKept));
    await restoreMemories(
      db,
      lines.flatMap((line) => (line.kind === "memory" ? line.memory : [])),
    );
    await saveChanges(
      db,
      lines.flatMap((line) => (line.kind === "change" ? line.change : [])),
    );
    for (const line of lines) if (line.kind === "mirror") await restoreMemorySync(db, line.destination, line.at);
    await db.gaps.bulkPut(lines.flatMap((line) => (line.kind === "gap" ? line.gap : [])));
    await writeOlderLogs(lines.flatMap((line) => (line.kind === "log" ? line.log : [])).filter(isKept));
    if (lines.at(-1)?.kind === "end") await companionResumer.finish(db, now);
  }

  return {
    skippedAsDeleted,
    async add(line, size) {
      batch.push(upgradeLine(header, line));
      characters += size;
      if (line.kind === "end" || batch.length >= BATCH.lines || characters >= BATCH.characters) await writeBatch();
    },
  };
}
