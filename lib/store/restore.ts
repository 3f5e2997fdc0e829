// Writing a backup's lines. Each write stands by itself, so a restore that is cut short can be run again.

import { markIfFailed, traceIfOld } from "../alignment/commit";
import { stateOf } from "../alignment/message-state";
import type { Config } from "../settings/settings";
import { touch } from "../transcript/entry";
import type { SessionId } from "../transcript/ids";
import type { Line, LineOf } from "./backup-format";
import { saveCopies } from "./copies";
import type { Database } from "./database";
import { applyMessageLine, applySessionLine } from "./draft/apply-backup";
import { letIn, type Tombstone } from "./draft/tombstone";
import { edit, editSessions, transact, within } from "./edit";
import { keepOffspringLocal } from "./keep-local";
import { createOlderLogWriter } from "./logs";
import { restoreMemories, restoreMirror, saveChanges } from "./memories";
import { messageIdsOf, messagesById } from "./messages";
import { setMeta } from "./meta";
import { saveRecalls } from "./recalls";

const BATCH = { lines: 500, characters: 2_000_000 };

export interface Restorer {
  /** `size` is the line's length. */
  add(line: Line, size: number): Promise<void>;
}

/** `after` is the configuration that will hold once the restore is complete. */
export async function createRestorer(db: Database, after: Config, now: number): Promise<Restorer> {
  await setMeta(db, "restoreBegan", now);
  const writeOlderLogs = await createOlderLogWriter(db, after.settings.logLimit);
  let batch: Line[] = [];
  let characters = 0;
  /** Sessions that were deleted on the server, or replaced there, since the backup was made. */
  const deletedOnServer = new Set<SessionId>();
  const toldOf = new Set<SessionId>();

  async function writeMessages(sessionId: SessionId, lines: LineOf<"message">[]): Promise<void> {
    const messageIds = lines.map((line) => line.message.id);

    const destinations = [...new Set(lines.flatMap((line) => Object.keys(line.message.receipts)))];
    const links = await db.links.bulkGet(destinations.map((destination) => [destination, sessionId]));
    // Where we have read the server ourselves, an old receipt may be one that we have since withdrawn.
    const isTrusted = (destination: string, known: boolean): boolean =>
      !deletedOnServer.has(sessionId) && !(known && links[destinations.indexOf(destination)]);
    const wasPending = new Set(
      (await messagesById(db, sessionId, messageIds)).flatMap((m) => (m.state === "pending" ? m.id : [])),
    );
    await edit(db, { ...within(sessionId, messageIds), bodies: true, revives: true }, now, (draft) => {
      for (const line of lines) applyMessageLine(draft, line, isTrusted);
    });
    // What was settled there would be sent from here, as to another server, so it waits for the user's word.
    const settled = lines.flatMap(({ message }) =>
      (message.state === "pending" && !deletedOnServer.has(sessionId)) || wasPending.has(message.id) ? [] : message.id,
    );
    await edit(db, { ...within(sessionId, settled), revives: true }, now, (draft) => {
      const session = draft.sessions.get(sessionId);
      const configs = draft.config.connection ? [after, draft.config] : [after];
      for (const entry of draft.entries.values()) {
        if (!session || !configs.some((config) => stateOf(entry.message, session, config) === "pending")) continue;
        entry.message.imported = true;
        entry.message.choice = undefined;
        touch(entry);
      }
    });
  }

  async function writeDelivery({ sessionId, links, commits, flushing }: LineOf<"delivery">): Promise<void> {
    if (deletedOnServer.has(sessionId)) return;
    for (const link of links) {
      if (await db.links.get([link.destination, sessionId])) continue;
      await db.links.put(link);
      const ours = commits.filter((commit) => commit.destination === link.destination);
      await db.commits.bulkPut(ours.map(traceIfOld).map(markIfFailed));
    }
    if (!flushing) return;
    await editSessions(db, [sessionId], now, (session) => {
      if (session.counts.pending > 0) session.wish ??= { reason: "start-up", at: now, patient: false };
    });
  }

  /** This install may have read the session again meanwhile. What it holds of the deleted part stays, and is not sent. */
  async function writeTombstone(tombstone: Tombstone): Promise<void> {
    const { id, through } = tombstone;
    if (await db.tombstones.get(id)) return;
    toldOf.add(id);
    let left = tombstone;
    await edit(db, within(id, await messageIdsOf(db, id)), now, (draft) => {
      left = letIn(draft, tombstone);
      for (const entry of draft.entries.values()) {
        if (entry.message.created > through || entry.message.state !== "local") continue;
        entry.message.imported = true;
        touch(entry);
      }
    });
    await db.tombstones.put(left);
  }

  async function writeOne(line: Line): Promise<void> {
    if (line.kind === "delivery") await writeDelivery(line);
    else if (line.kind === "tombstone") await writeTombstone(line.tombstone);
    else if (line.kind === "session") {
      const { id } = line.session;
      if (!toldOf.has(id) && (await db.tombstones.get(id))?.onServer) deletedOnServer.add(id);
      const withdrawal = (await db.sessions.get(id))?.withdrawal;
      if (withdrawal && withdrawal.id !== line.session.withdrawal?.id) deletedOnServer.add(id);
      await edit(db, { sessionIds: [id], revives: true }, now, (draft) => applySessionLine(draft, line));
      if (line.session.keepLocal) await keepOffspringLocal(db, [id], now);
    }
  }

  async function writeBatch(): Promise<void> {
    const lines = batch;
    [batch, characters] = [[], 0];
    await transact(db, async () => {
      let messages: LineOf<"message">[] = [];
      for (const [i, line] of lines.entries()) {
        const next = lines[i + 1];
        if (line.kind === "message") messages.push(line);
        else if (line.kind === "delivery" || line.kind === "tombstone" || line.kind === "session") await writeOne(line);
        if (line.kind !== "message" || (next?.kind === "message" && next.sessionId === line.sessionId)) continue;
        await writeMessages(line.sessionId, messages);
        messages = [];
      }
      await saveRecalls(
        db,
        lines.flatMap((line) => (line.kind === "recall" ? line.recall : [])),
      );
    });
    await saveCopies(
      db,
      lines.flatMap((line) => (line.kind === "copy" ? line.file : [])),
    );
    await restoreMemories(
      db,
      lines.flatMap((line) => (line.kind === "memory" ? line.memory : [])),
    );
    await saveChanges(
      db,
      lines.flatMap((line) => (line.kind === "change" ? line.change : [])),
    );
    for (const line of lines) if (line.kind === "mirror") await restoreMirror(db, line.destination, line.at);
    await db.gaps.bulkPut(lines.flatMap((line) => (line.kind === "gap" ? line.gap : [])));
    await writeOlderLogs(lines.flatMap((line) => (line.kind === "log" ? line.log : [])));
  }

  return {
    async add(line, size) {
      batch.push(line);
      characters += size;
      if (line.kind === "end" || batch.length >= BATCH.lines || characters >= BATCH.characters) await writeBatch();
    },
  };
}
