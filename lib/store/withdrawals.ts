// What taking a session back, or replacing it, changes in this browser.

import type { Config } from "../settings/settings";
import { touch } from "../transcript/entry";
import type { SessionId } from "../transcript/ids";
import type { Message, Session, Withdrawal } from "../transcript/records";
import { removeCommitsOf } from "./commits";
import type { Database } from "./database";
import { edit, editSessions, transact, within } from "./edit";
import { linkOf, saveLink } from "./links";
import { messageIdsOf } from "./messages";
import { unblock, unqueue } from "./outbox";

type Before = (message: Message, session: Session, config: Config) => void;

/** As if the destination had never had the session. `before` is given each message while it has its receipt. */
export function withdrawProof(
  db: Database,
  destination: string,
  id: SessionId,
  now: number,
  before: Before,
): Promise<void> {
  return transact(db, async () => {
    await edit(db, within(id, await messageIdsOf(db, id)), now, ({ sessions, entries, config }) => {
      const session = sessions.get(id);
      for (const entry of entries.values()) {
        if (session) before(entry.message, session, config);
        delete entry.message.receipts[destination];
        touch(entry);
      }
    });
    await Promise.all([db.links.delete([destination, id]), removeCommitsOf(db, destination, id), unqueue(db, id)]);
  });
}

/** No memory session has this many archives, so the next read of one finds some lost, and audits it. */
const TOO_MANY = Number.MAX_SAFE_INTEGER;

/** Acts on a destination's note on a session. One that was taken back stays kept local when the note is lifted. */
export function heedWithdrawal(
  db: Database,
  destination: string,
  id: SessionId,
  note: Withdrawal,
  now: number,
): Promise<void> {
  return transact(db, async () => {
    await editSessions(db, [id], now, (session) => {
      session.withdrawal = note;
      if (note.kind === "take back") session.keepLocal = true;
    });
    if (note.kind === "take back") {
      // An earlier "Send anyway" must not outlast this.
      return withdrawProof(db, destination, id, now, (message) => {
        if (message.choice !== "skip") message.choice = undefined;
      });
    }
    const link = note.done && (await linkOf(db, destination, id));
    if (!link) return;
    await removeCommitsOf(db, destination, id);
    await saveLink(
      db,
      {
        ...link,
        memory: link.earlier[0] ?? link.memory,
        earlier: [],
        born: undefined,
        barren: undefined,
        archives: TOO_MANY,
      },
      now,
    );
    await unblock(db, id);
  });
}
