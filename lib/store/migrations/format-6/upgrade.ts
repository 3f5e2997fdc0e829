// Migrates a database of format 6. It detected copies and program-written text differently, so every session must be
// reclassified. That needs the interpreters, so the version change only prepares it, and `reclassify.ts` does it in the
// background.
import type { Table, Transaction } from "dexie";
import type { Commit } from "../../../delivery/model/commit";
import type { Link } from "../../../delivery/model/link";
import type { OutboxRow } from "../../../delivery/model/outbox-row";
import { batchName } from "../../../delivery/model/outbox-row";
import type { Config } from "../../../settings/settings";
import { isFileBased } from "../../../sources/agents";
import type { SessionId } from "../../../transcript/ids";
import type { Message } from "../../../transcript/message";
import type { DeliveredEarlier, Session } from "../../../transcript/session";
import { BY_POSITION, startingWith } from "../../core/database";
import { upgradeCommit, upgradeSettings, upgradeTombstone, withDeletedIn } from "./rows";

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

async function upgradeRows<Row>(transaction: Transaction, name: string, upgrade: (row: Row) => Row): Promise<void> {
  const table = transaction.table<Row>(name);
  const rows = await table.toArray();
  await table.bulkPut(rows.map(upgrade).filter((row, i) => row !== rows[i]));
}

async function prepareReclassifying(transaction: Transaction): Promise<void> {
  const sessions = transaction.table<Session, SessionId>("sessions");
  const links = await transaction.table<Link, [string, SessionId]>("links").toCollection().primaryKeys();
  for (const session of await sessions.bulkGet([...new Set(links.map(([, id]) => id))])) {
    if (!session || !isFileBased(session)) continue;
    await sessions.put({
      ...session,
      deliveredEarlier: await deliveredEarlierIn(transaction.table("messages"), session),
    });
  }
  // The readers' saved state has changed shape, and they now find more in the files, so every file is read again.
  await transaction.table("cursors").clear();
  if ((await sessions.count()) > 0) await transaction.table("meta").update("config", { "value.reclassifiedTo": "" });
}

type Without<Row, Key extends keyof Row> = Omit<Row, Key> & Partial<Pick<Row, Key>>;

export async function upgradeFormat6(transaction: Transaction): Promise<void> {
  await upgradeRows(transaction, "tombstones", upgradeTombstone);
  await upgradeRows<Session>(transaction, "sessions", withDeletedIn);
  // Format 1 did not list a commit's messages or name a batch, and format 6 left those rows as they were.
  await upgradeRows<Without<Commit, "messageIds">>(transaction, "commits", (commit) =>
    upgradeCommit({ ...commit, messageIds: commit.messageIds ?? [] }),
  );
  await upgradeRows<Without<OutboxRow, "batch">>(transaction, "outbox", (row) =>
    row.batch ? row : { ...row, batch: batchName(row.sessionId, row.messageIds[0]) },
  );
  const meta = transaction.table<{ key: string; value: Config }, string>("meta");
  await meta.update("config", ({ value }) => {
    value.settings = upgradeSettings(value.settings);
  });
  // This tracked a search for recalls in stored prompts, which reclassifying now does.
  await meta.delete("recallsFoundTo");
  await prepareReclassifying(transaction);
}
