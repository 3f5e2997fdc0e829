// Writing what was read back from the memory server.
import type { Commit } from "../alignment/commit";
import type { HeldMark, Link } from "../alignment/link";
import { awaitsSending } from "../alignment/message-state";
import { touch } from "../transcript/entry";
import { addCommits } from "./commits";
import type { Database } from "./database";
import { type Draft, entryOf } from "./draft/draft";
import { edit, transact, within } from "./edit";
import { saveLink } from "./links";
import { acknowledge, outboxOf } from "./outbox";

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
    const entry = entryOf(draft, link.sessionId, messageId);
    const receipt = entry?.message.receipts[link.destination];
    if (!entry || !receipt) continue;
    receipt.parts = receipt.parts.filter((part) => !marks.has(part.mark));
    if (receipt.parts.length === 0) delete entry.message.receipts[link.destination];
    touch(entry);
  }
  for (const { messageId, mark, digest, memoryId, archive } of proofs) {
    const entry = entryOf(draft, link.sessionId, messageId);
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
    const [exists, before, rows] = await Promise.all([
      db.sessions.get(link.sessionId),
      db.links.get([link.destination, link.sessionId]),
      outboxOf(db, link.sessionId, 2),
    ]);
    // The user may have deleted the session, or accepted its strangers, while the server was being read.
    if (!exists) return undefined;
    const accepted = before?.accepted ?? [];
    const [head] = rows;
    const messageIds = [...proven, ...(revoked?.keys() ?? []), ...(head?.messageIds ?? [])];
    let left: string[] = [];
    await edit(db, within(link.sessionId, messageIds), now, (draft) => {
      applyFindings(draft, findings);
      const session = draft.sessions.get(link.sessionId);
      left = (head?.messageIds ?? []).filter((id) => {
        const message = entryOf(draft, link.sessionId, id)?.message;
        return message && session && awaitsSending(message, session, draft.config);
      });
    });
    if (head?.destination === link.destination)
      await acknowledge(db, rows, left, new Set(proofs.map((proof) => proof.mark)));
    const verified = link.verified && {
      ...link.verified,
      missing: link.verified.missing.filter((id) => !proven.has(id) || revoked?.has(id)),
    };
    const [stored] = await Promise.all([saveLink(db, { ...link, accepted, verified }), addCommits(db, commits)]);
    return stored;
  });
}
