// Writing what was read back from the memory server.
import type { Commit } from "../alignment/commit";
import { type HeldMark, type Link, withMismatch } from "../alignment/link";
import { stateOf } from "../alignment/message-state";
import type { Database } from "./database";
import { type Draft, touch } from "./draft/draft";
import { edit, transact } from "./edit";
import { outboxOf } from "./reads";

export interface Proof extends HeldMark {
  digest: string;
}

export interface Findings {
  link: Link;
  proofs: Proof[];
  /** By message id: marks that have a receipt and are in no archive. */
  revoked?: Map<string, Set<string>>;
  commits: Commit[];
}

function applyFindings(draft: Draft, { link, proofs, revoked }: Findings): void {
  for (const [messageId, marks] of revoked ?? []) {
    const entry = draft.entries.get(messageId);
    const receipt = entry?.message.receipts[link.destination];
    if (!entry || !receipt) continue;
    receipt.parts = receipt.parts.filter((part) => !marks.has(part.mark));
    if (receipt.parts.length === 0) delete entry.message.receipts[link.destination];
    touch(entry);
  }
  for (const { messageId, mark, digest, memoryId, archive } of proofs) {
    const entry = draft.entries.get(messageId);
    const parts = entry?.message.receipts[link.destination]?.parts ?? [];
    if (!entry || parts.some((part) => part.mark === mark && part.digest === digest)) continue;
    entry.message.receipts[link.destination] = {
      memoryId,
      archive,
      at: draft.now,
      parts: [...parts, { mark, digest }],
    };
    touch(entry);
  }
}

/**
 * One transaction writes the receipts and takes what they cover off the session's first outbox row.
 * Resolves with the link as stored.
 */
export function writeFindings(db: Database, findings: Findings, now: number): Promise<Link | undefined> {
  const { link, proofs, revoked, commits } = findings;
  const proven = new Set(proofs.map((proof) => proof.messageId));
  return transact(db, async () => {
    const [exists, before, [head, next], known] = await Promise.all([
      db.sessions.get(link.sessionId),
      db.links.get([link.destination, link.sessionId]),
      outboxOf(db, link.sessionId, 2),
      db.commits.bulkGet(commits.map((c) => [c.destination, c.sessionId, c.memory.id, c.archive])),
    ]);
    // The user may have deleted the session, or accepted its strangers, while the server was being read.
    if (!exists) return undefined;
    const accepted = before?.accepted ?? [];
    const messageIds = [...proven, ...(revoked?.keys() ?? []), ...(head?.messageIds ?? [])];
    let left: string[] = [];
    await edit(db, { sessionIds: [link.sessionId], messageIds }, now, (draft) => {
      applyFindings(draft, findings);
      const session = draft.sessions.get(link.sessionId);
      left = (head?.messageIds ?? []).filter((id) => {
        const message = draft.entries.get(id)?.message;
        return message && session && !message.unfinished && stateOf(message, session, draft.config) === "pending";
      });
    });
    if (head?.destination === link.destination) {
      const marks = new Set(proofs.map((proof) => proof.mark));
      const landed = head.attempt?.parts.some((part) => marks.has(part.mark));
      const row = landed ? { ...head, attempt: undefined, failure: undefined, take: head.take && head.take * 2 } : head;
      // The next row is already on its way, and only a first row's attempt is followed. So it takes what is left.
      const handsOver = landed && next?.attempt;
      if (handsOver && left.length > 0) await db.outbox.put({ ...next, messageIds: [...left, ...next.messageIds] });
      if (handsOver || (left.length === 0 && !row.attempt)) await db.outbox.delete(head.id);
      else if (landed || left.length < head.messageIds.length) await db.outbox.put({ ...row, messageIds: left });
    }
    const verified = link.verified && {
      ...link.verified,
      missing: link.verified.missing.filter((id) => !proven.has(id) || revoked?.has(id)),
    };
    const stored = withMismatch({ ...link, accepted, verified });
    await Promise.all([db.links.put(stored), db.commits.bulkPut(commits.filter((_, i) => !known[i]))]);
    return stored;
  });
}

/** Takes a session's rows off the queue, but for one whose request may still land. */
export async function unqueue(db: Database, link: Link): Promise<void> {
  const rows = await outboxOf(db, link.sessionId);
  await db.outbox.bulkDelete(rows.filter((row) => !row.attempt).map((row) => row.id));
}
