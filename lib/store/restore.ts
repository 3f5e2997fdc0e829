// Writing a backup's lines. Each write stands by itself, so a restore that is cut short can be run again.

import { markIfFailed, traceIfOld } from "../alignment/commit";
import { stateOf } from "../alignment/message-state";
import type { Config } from "../settings/settings";
import { touch } from "../transcript/entry";
import type { SessionId } from "../transcript/ids";
import type { Header, Line, LineOf } from "./backup-format";
import { saveCopies } from "./copies";
import type { Database } from "./database";
import { applyMessageLine, applySessionLine, noteDeliveredEarlier } from "./draft/apply-backup";
import { entryOf } from "./draft/draft";
import { letIn, type Tombstone } from "./draft/tombstone";
import type { Revival } from "./edit";
import { edit, editSessions, revivalOf, transact, within } from "./edit";
import { editTranscripts } from "./edit-transcripts";
import { forget } from "./forget";
import { findCopiesAgain, possibleCopiesOf } from "./forks/find";
import { deleteMessages } from "./forks/remove";
import { upgradeTombstone } from "./format-6/tombstone";
import { keepOffspringLocal } from "./keep-local";
import { createOlderLogWriter } from "./logs";
import { restoreMemories, restoreMirror, saveChanges } from "./memories";
import { messageIdsOf, messagesById, messagesOf } from "./messages";
import { setMeta } from "./meta";
import { saveRecalls } from "./recalls";
import { createResumption } from "./restore-companion";
import { getSession, offspringOf } from "./sessions";

const BATCH = { lines: 500, characters: 2_000_000 };

export interface Restorer {
  /** `size` is the line's length. */
  add: (line: Line, size: number) => Promise<void>;
  /** How many messages of each session have been left out, since the user had deleted them. */
  leftOut: Map<SessionId, number>;
}

export interface Restore {
  header: Header;
  /** The configuration that will hold once the restore is complete. */
  after: Config;
  /** What the user has deleted since the backup comes back too. */
  withDeleted?: boolean;
}

/** Earlier ones were written by releases that read journals otherwise. */
const FIRST_WITH_COPIES = 5;

export async function createRestorer(
  db: Database,
  { header, after, withDeleted }: Restore,
  now: number,
): Promise<Restorer> {
  await setMeta(db, "restoreBegan", now);
  const writeOlderLogs = await createOlderLogWriter(db, after.settings.logLimit);
  let batch: Line[] = [];
  let characters = 0;
  /** Sessions that were deleted on the server, or replaced there, since the backup was made. */
  const deletedOnServer = new Set<SessionId>();
  const toldOf = new Set<SessionId>();
  const leftOut = new Map<SessionId, number>();
  const isEarlier = header.version < FIRST_WITH_COPIES;
  const revivalFor = (id: SessionId): Revival => revivalOf(withDeleted || toldOf.has(id));
  let sessionLine: LineOf<"session"> | undefined;
  const resumption = createResumption(header);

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
    const scope = { ...within(sessionId, messageIds), bodies: true, revives: revivalFor(sessionId) };
    const { removed } = await editTranscripts(db, scope, now, (draft) => {
      // A deleted session comes back only with a message that is new.
      if (sessionLine?.session.id === sessionId && !draft.sessions.has(sessionId)) applySessionLine(draft, sessionLine);
      for (const line of lines) applyMessageLine(draft, line, isTrusted);
      for (const line of isEarlier ? lines : []) noteDeliveredEarlier(draft, line);
    });
    const deleted = removed.get(sessionId)?.deleted;
    if (deleted) leftOut.set(sessionId, deleted + (leftOut.get(sessionId) ?? 0));
    // What was settled there would be sent from here, as to another server, so it waits for the user's word.
    const settled = lines.flatMap(({ message }) =>
      (message.state === "pending" && !deletedOnServer.has(sessionId)) || wasPending.has(message.id) ? [] : message.id,
    );
    await edit(db, within(sessionId, settled), now, (draft) => {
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
    if (deletedOnServer.has(sessionId) || !(await getSession(db, sessionId))) return;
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

  /**
   * This install may have read the session again meanwhile, as history. What the user had deleted goes again, and what
   * was pruned stays, and is not sent. A message that this install is delivering, or that has a star, is left as it is.
   */
  async function writeTombstone(tombstone: Tombstone): Promise<void> {
    const { id, through, pruned } = tombstone;
    if (await db.tombstones.get(id)) return;
    toldOf.add(id);
    const [ids, stored] = [new Set(tombstone.messageIds), await messagesOf(db, id)];
    const history = stored.filter((one) => one.state === "local" && (one.created <= through || ids.has(one.id)));
    const deleted = pruned ? [] : history.filter(({ starred }) => !starred);
    const [, ...offspring] = await offspringOf(db, id);
    await db.tombstones.put(tombstone);
    if (deleted.length > 0 && deleted.length === stored.length) {
      await editSessions(db, [id], now, (session) => tombstone.keepLocal && (session.keepLocal = true));
      return forget(db, id, { by: "backup" }, now);
    }
    await deleteMessages(db, id, deleted, now);
    let left = tombstone;
    await edit(db, within(id, await messageIdsOf(db, id)), now, (draft) => {
      left = letIn(draft, tombstone);
      for (const entry of history.flatMap((message) => entryOf(draft, id, message.id) ?? [])) {
        entry.message.imported = true;
        touch(entry);
      }
    });
    await db.tombstones.put(left);
    if (tombstone.keepLocal) await keepOffspringLocal(db, offspring, now);
    await findCopiesAgain(db, new Set([...offspring, ...(await possibleCopiesOf(db, tombstone))]), now);
  }

  async function writeOne(line: Line): Promise<void> {
    if (line.kind === "delivery") await writeDelivery(line);
    else if (line.kind === "tombstone")
      await writeTombstone(isEarlier ? upgradeTombstone(line.tombstone) : line.tombstone);
    else if (line.kind === "session") {
      const { id } = line.session;
      if (!toldOf.has(id) && (await db.tombstones.get(id))?.onServer) deletedOnServer.add(id);
      const withdrawal = (await db.sessions.get(id))?.withdrawal;
      if (withdrawal && withdrawal.id !== line.session.withdrawal?.id) deletedOnServer.add(id);
      sessionLine = line;
      await editTranscripts(db, { sessionIds: [id], revives: revivalFor(id) }, now, (draft) =>
        applySessionLine(draft, line),
      );
      if (line.session.keepLocal) await keepOffspringLocal(db, [id], now);
    }
  }

  /** These rows quote their session. */
  const isKept = ({ sessionId }: { sessionId?: SessionId }): boolean => !sessionId || !leftOut.has(sessionId);

  async function writeBatch(): Promise<void> {
    const lines = batch;
    for (const line of lines) resumption.note(line);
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
      await saveRecalls(db, lines.flatMap((line) => (line.kind === "recall" ? line.recall : [])).filter(isKept));
    });
    await saveCopies(db, lines.flatMap((line) => (line.kind === "copy" ? line.file : [])).filter(isKept));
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
    await writeOlderLogs(lines.flatMap((line) => (line.kind === "log" ? line.log : [])).filter(isKept));
    if (lines.at(-1)?.kind === "end") await resumption.finish(db, now);
  }

  return {
    leftOut,
    async add(line, size) {
      batch.push(line);
      characters += size;
      if (line.kind === "end" || batch.length >= BATCH.lines || characters >= BATCH.characters) await writeBatch();
    },
  };
}
