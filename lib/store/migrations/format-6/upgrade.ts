// Migrates a database of format 6. It detected copies and program-written text differently, so every session must be
// reclassified. That needs the interpreters, so the version change only prepares it, and `reclassify.ts` does it in the
// background.
import type { Table, Transaction } from "dexie";
import type { Link } from "../../../delivery/model/link";
import { isFileBased } from "../../../sources/agents";
import type { SessionId } from "../../../transcript/ids";
import type { Message } from "../../../transcript/message";
import type { DeliveredEarlier, Session } from "../../../transcript/session";
import type { Tombstone } from "../../../transcript/tombstone";
import { BY_POSITION, startingWith } from "../../core/database";
import { upgradeTombstone } from "./tombstone";

async function deliveredEarlierIn(messages: Table<Message>, session: Session): Promise<DeliveredEarlier | undefined> {
  const last = await messages
    .where(BY_POSITION)
    .between(...startingWith(session.id))
    .reverse()
    .filter(({ receipts }) => Object.keys(receipts).length > 0)
    .first();
  if (!last) return undefined;
  const isLastPrompt = last.about?.role === "user" && session.last?.id === last.id && !session.unreadSince;
  return { through: last.created, prompt: isLastPrompt ? { id: last.id, readAt: session.savedAt } : undefined };
}

export async function prepareReclassifying(transaction: Transaction): Promise<void> {
  const sessions = transaction.table<Session, SessionId>("sessions");
  const links = await transaction.table<Link, [string, SessionId]>("links").toCollection().primaryKeys();
  for (const session of await sessions.bulkGet([...new Set(links.map(([, id]) => id))])) {
    if (!session || !isFileBased(session)) continue;
    await sessions.put({
      ...session,
      deliveredEarlier: await deliveredEarlierIn(transaction.table("messages"), session),
    });
  }
  const tombstones = transaction.table<Tombstone>("tombstones");
  await tombstones.bulkPut((await tombstones.toArray()).map(upgradeTombstone));
  // The readers' saved state has changed shape, and they now find more in the files, so every file is read again.
  await transaction.table("cursors").clear();
  if ((await sessions.count()) > 0) await transaction.table("meta").update("config", { "value.reclassifiedTo": "" });
}
