// A new install carries on where the backup's companion left off, so the turns since then are sent, and are no history.
// It makes no difference whether the companion is turned on before the restore or after it.

import { isOfJournal } from "../sources/agents";
import { touch } from "../transcript/entry";
import type { SessionId } from "../transcript/ids";
import type { Header, Line } from "./backup-format";
import { followedSessions } from "./cursors";
import type { Database } from "./database";
import { edit, within } from "./edit";
import { readConfig, setMeta } from "./meta";
import { messagesFrom } from "./window";

export interface Resumption {
  /** Is given every line of the backup. */
  note(line: Line): void;
  finish(db: Database, now: number): Promise<void>;
}

export function createResumption({ companionFrom, createdAt }: Header): Resumption {
  let from = companionFrom;
  /** By session, the latest time that the backup accounts for. */
  const knownThrough = new Map<SessionId, number>();
  const noteTime = (id: SessionId, time: number): unknown =>
    knownThrough.set(id, Math.max(time, knownThrough.get(id) ?? 0));

  return {
    note(line) {
      if (line.kind === "tombstone") noteTime(line.tombstone.id, line.tombstone.through);
      if (line.kind !== "message") return;
      noteTime(line.sessionId, line.message.created);
      // An earlier backup does not say that the companion was on, but only the companion records such a message.
      if (isOfJournal(line.message) && !line.message.imported) from ??= createdAt;
    },

    async finish(db, now) {
      const since = from;
      // In an install that is older than the backup, the user chose when the companion was off.
      if (since === undefined || (await readConfig(db)).installedAt < createdAt) return;
      await setMeta(db, "companionFrom", since);
      for (const id of await followedSessions(db)) {
        const order = Math.max(since, (knownThrough.get(id) ?? 0) + 1);
        const later = await messagesFrom(db, id, { order, id: "" }, Number.POSITIVE_INFINITY);
        const ids = later.flatMap((message) => (message.imported && message.created >= order ? message.id : []));
        if (ids.length === 0) continue;
        await edit(db, within(id, ids), now, ({ entries, sessions }) => {
          for (const entry of entries.values()) {
            entry.message.imported = undefined;
            touch(entry);
          }
          for (const session of sessions.values()) session.unflushedAt = now;
        });
      }
    },
  };
}
