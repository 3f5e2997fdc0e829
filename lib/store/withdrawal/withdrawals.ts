// The local effects of taking a session back or replacing it.

import type { Config } from "../../settings/settings";
import { markRowChanged } from "../../transcript/draft-entry";
import type { SessionId } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import type { Withdrawal } from "../../transcript/withdrawal";
import type { Database } from "../core/database";
import { messageIdsOf } from "../core/message-ranges";
import { removeCommitsOf } from "../delivery/commits";
import { linkOf, saveLink } from "../delivery/links";
import { unblock, unqueue } from "../delivery/outbox";
import { edit, editSessions, editTransaction, scopeOf } from "../edit/edit";

type BeforeRemoval = (message: Message, session: Session, config: Config) => void;

/**
 * Removes every record that the destination had the session. `before` is called for each message while it still has its
 * receipt.
 */
export function removeReceipts(
  db: Database,
  destination: string,
  id: SessionId,
  now: number,
  before: BeforeRemoval,
): Promise<void> {
  return editTransaction(db, async () => {
    await edit(db, scopeOf(id, await messageIdsOf(db, id)), now, ({ sessions, entries, config }) => {
      const session = sessions.get(id);
      for (const entry of entries.values()) {
        if (session) before(entry.message, session, config);
        delete entry.message.receipts[destination];
        markRowChanged(entry);
      }
    });
    await Promise.all([db.links.delete([destination, id]), removeCommitsOf(db, destination, id), unqueue(db, id)]);
  });
}

/**
 * No memory session has this many archives, so the next read concludes that some are lost and verifies the whole
 * session.
 */
const IMPOSSIBLE_ARCHIVE_COUNT = Number.MAX_SAFE_INTEGER;

/**
 * Applies a withdrawal from the lease file. A session that was taken back stays local even after the record is removed.
 */
export function applyWithdrawal(
  db: Database,
  destination: string,
  id: SessionId,
  note: Withdrawal,
  now: number,
): Promise<void> {
  return editTransaction(db, async () => {
    await editSessions(db, [id], now, (session) => {
      session.withdrawal = note;
      if (note.kind === "take back") session.keepLocal = true;
    });
    if (note.kind === "take back") {
      // An earlier "Send anyway" must not survive the take-back.
      return removeReceipts(db, destination, id, now, (message) => {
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
        archives: IMPOSSIBLE_ARCHIVE_COUNT,
      },
      now,
    );
    await unblock(db, id);
  });
}
