// Writes receipts for the parts that were read back from the memory server.

import type { Commit } from "../../delivery/model/commit";
import { type ArchivedPart, type Link, partIdOf } from "../../delivery/model/link";
import { belongsInOutbox, hasFullReceipt } from "../../delivery/model/message-state";
import { markRowChanged } from "../../transcript/draft-entry";
import type { LeftOut } from "../../transcript/placeholders";
import type { Database } from "../core/database";
import { type Draft, findEntry } from "../edit/draft";
import { edit, editTransaction, scopeOf, updateStatesIfNeeded } from "../edit/edit";
import { addCommits } from "./commits";
import { saveLink } from "./links";
import { acknowledge, outboxOf } from "./outbox";

export interface Proof extends ArchivedPart {
  digest: string;
  leftOut?: LeftOut;
}

export interface ReadBackResult {
  link: Link;
  proofs: Proof[];
  /** By message id: the part keys that have a receipt, but are in no archive. */
  revoked?: Map<string, Set<string>>;
  commits: Commit[];
  /** The link's `matchUpTo`, if that matching has now been done. */
  matched?: number;
}

export interface SavedReadBack {
  link: Link;
  /** The ids of messages with a part that had already been proven, and so is on the server twice. */
  twice: string[];
}

function applyReadBack(draft: Draft, { link, proofs, revoked }: ReadBackResult): SavedReadBack["twice"] {
  const twice = new Set<string>();
  for (const [messageId, partKeys] of revoked ?? []) {
    const entry = findEntry(draft, link.sessionId, messageId);
    const receipt = entry?.message.receipts[link.destination];
    if (!entry || !receipt) continue;
    receipt.parts = receipt.parts.filter((part) => !partKeys.has(part.mark));
    if (receipt.parts.length === 0) delete entry.message.receipts[link.destination];
    markRowChanged(entry);
  }
  for (const { messageId, mark: partKey, digest, leftOut, memoryId, archive } of proofs) {
    const entry = findEntry(draft, link.sessionId, messageId);
    const parts = entry?.message.receipts[link.destination]?.parts ?? [];
    if (parts.some((part) => part.digest === digest && partIdOf(part.mark) === partIdOf(partKey))) twice.add(messageId);
    if (!entry || parts.some((part) => part.mark === partKey && part.digest === digest)) continue;
    entry.message.receipts[link.destination] = {
      memoryId,
      archive,
      at: draft.now,
      parts: [...parts, { mark: partKey, digest, ...(leftOut && { leftOut }) }],
    };
    markRowChanged(entry);
  }
  return [...twice];
}

/** In one transaction, writes the receipts and removes the proven messages from the session's first outbox row. */
export function saveReadBack(db: Database, findings: ReadBackResult, now: number): Promise<SavedReadBack> {
  const { link, proofs, revoked, commits, matched } = findings;
  const proven = new Set(proofs.map((proof) => proof.messageId));
  return editTransaction(db, async () => {
    // This comes first, because updating states can unqueue the session's rows.
    await updateStatesIfNeeded(db, link.sessionId, now);
    const [exists, before, rows] = await Promise.all([
      db.sessions.get(link.sessionId),
      db.links.get([link.destination, link.sessionId]),
      outboxOf(db, link.sessionId, 2),
    ]);
    // The user may have deleted the session, or accepted its foreign rows, while the server was being read.
    if (!exists) return { link, twice: [] };
    const accepted = before?.accepted ?? [];
    const matchUpTo = before?.matchUpTo === matched ? undefined : before?.matchUpTo;
    const [head] = rows;
    const messageIds = [...proven, ...(revoked?.keys() ?? []), ...(head?.messageIds ?? [])];
    let left: string[] = [];
    let twice: string[] = [];
    const fullyProven = new Set<string>();
    await edit(db, scopeOf(link.sessionId, messageIds), now, (draft) => {
      twice = applyReadBack(draft, findings);
      const session = draft.sessions.get(link.sessionId);
      for (const { message } of draft.entries.values())
        if (hasFullReceipt(message, draft.config)) fullyProven.add(message.id);
      left = (head?.messageIds ?? []).filter((id) => {
        const message = findEntry(draft, link.sessionId, id)?.message;
        return message && session && belongsInOutbox(message, session, draft.config);
      });
    });
    if (head?.destination === link.destination)
      await acknowledge(db, rows, left, new Set(proofs.map((proof) => proof.mark)));
    const verified = link.verified && {
      ...link.verified,
      missing: link.verified.missing.filter((id) => !fullyProven.has(id)),
    };
    const [stored] = await Promise.all([
      saveLink(db, { ...link, accepted, matchUpTo, verified }, now),
      addCommits(db, commits),
    ]);
    return { link: stored, twice };
  });
}
