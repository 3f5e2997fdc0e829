// After a restore, a new install continues where the backup's companion stopped: the turns since then are sent, and do
// not count as imported history. It makes no difference whether the companion is turned on before or after the restore.

import type { BackupHeader, BackupLine } from "../../data/model/backup-format";
import { isFileBased } from "../../sources/agents";
import { markRowChanged } from "../../transcript/draft-entry";
import type { SessionId } from "../../transcript/ids";
import type { Database } from "../core/database";
import { messagesFrom } from "../core/message-ranges";
import { readConfig, setMeta } from "../core/meta";
import { edit, scopeOf } from "../edit/edit";
import { followedSessions } from "../recording/cursors";

export interface CompanionResumer {
  /** Call this for every line of the backup. */
  note(line: BackupLine): void;
  finish(db: Database, now: number): Promise<void>;
}

export function createCompanionResumer({ companionFrom, createdAt }: BackupHeader): CompanionResumer {
  let from = companionFrom;
  /** For each session, the latest time that the backup covers. */
  const knownThrough = new Map<SessionId, number>();
  const noteTime = (id: SessionId, time: number): unknown =>
    knownThrough.set(id, Math.max(time, knownThrough.get(id) ?? 0));

  return {
    note(line) {
      if (line.kind === "tombstone") noteTime(line.tombstone.id, line.tombstone.through);
      if (line.kind !== "message") return;
      noteTime(line.sessionId, line.message.created);
      // An older backup does not say whether the companion was on, but only the companion records such a message.
      if (isFileBased(line.message) && !line.message.imported) from ??= createdAt;
    },

    async finish(db, now) {
      const since = from;
      // If this install is older than the backup, the user chose when its companion was off, and that choice stands.
      if (since === undefined || (await readConfig(db)).installedAt < createdAt) return;
      await setMeta(db, "companionFrom", since);
      for (const id of await followedSessions(db)) {
        const order = Math.max(since, (knownThrough.get(id) ?? 0) + 1);
        const later = await messagesFrom(db, id, { order, id: "" }, Number.POSITIVE_INFINITY);
        const ids = later.flatMap((message) => (message.imported && message.created >= order ? message.id : []));
        if (ids.length === 0) continue;
        await edit(db, scopeOf(id, ids), now, ({ entries, sessions }) => {
          for (const entry of entries.values()) {
            entry.message.imported = undefined;
            markRowChanged(entry);
          }
          for (const session of sessions.values()) session.unflushedAt = now;
        });
      }
    },
  };
}
