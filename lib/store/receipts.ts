// Writing what was read back from the memory server.

import type { Commit } from "../alignment/commit";
import { type HeldMark, type Link, partIdOf } from "../alignment/link";
import { awaitsSending, isProven } from "../alignment/message-state";
import { touch } from "../transcript/entry";
import type { LeftOut } from "../transcript/markers";
import { addCommits } from "./commits";
import type { Database } from "./database";
import { type Draft, entryOf } from "./draft/draft";
import { edit, restateIfStale, transact, within } from "./edit";
import { saveLink } from "./links";
import { acknowledge, outboxOf } from "./outbox";

export interface Proof extends HeldMark {
  digest: string;
  leftOut?: LeftOut;
}

export interface Findings {
  link: Link;
  proofs: Proof[];
  /** By message id: marks that have a receipt and are in no archive. */
  revoked?: Map<string, Set<string>>;
  commits: Commit[];
  /** The link's `matchUpTo`, if that has now been done. */
  matched?: number;
}

export interface Written {
  link: Link;
  /** Messages of which a part was proven that had been proven before. */
  twice: string[];
}

function applyFindings(draft: Draft, { link, proofs, revoked }: Findings): Written["twice"] {
  const twice = new Set<string>();
  for (const [messageId, marks] of revoked ?? []) {
    const entry = entryOf(draft, link.sessionId, messageId);
    const receipt = entry?.message.receipts[link.destination];
    if (!entry || !receipt) continue;
    receipt.parts = receipt.parts.filter((part) => !marks.has(part.mark));
    if (receipt.parts.length === 0) delete entry.message.receipts[link.destination];
    touch(entry);
  }
  for (const { messageId, mark, digest, leftOut, memoryId, archive } of proofs) {
    const entry = entryOf(draft, link.sessionId, messageId);
    const parts = entry?.message.receipts[link.destination]?.parts ?? [];
    if (parts.some((part) => part.digest === digest && partIdOf(part.mark) === partIdOf(mark))) twice.add(messageId);
    if (!entry || parts.some((part) => part.mark === mark && part.digest === digest)) continue;
    entry.message.receipts[link.destination] = {
      memoryId,
      archive,
      at: draft.now,
      parts: [...parts, { mark, digest, ...(leftOut && { leftOut }) }],
    };
    touch(entry);
  }
  return [...twice];
}

/** One transaction writes the receipts and takes what they cover off the session's first outbox row. */
export function writeFindings(db: Database, findings: Findings, now: number): Promise<Written> {
  const { link, proofs, revoked, commits, matched } = findings;
  const proven = new Set(proofs.map((proof) => proof.messageId));
  return transact(db, async () => {
    // First, since restating a session takes its rows back.
    await restateIfStale(db, link.sessionId, now);
    const [exists, before, rows] = await Promise.all([
      db.sessions.get(link.sessionId),
      db.links.get([link.destination, link.sessionId]),
      outboxOf(db, link.sessionId, 2),
    ]);
    // The user may have deleted the session, or accepted its strangers, while the server was being read.
    if (!exists) return { link, twice: [] };
    const accepted = before?.accepted ?? [];
    const matchUpTo = before?.matchUpTo === matched ? undefined : before?.matchUpTo;
    const [head] = rows;
    const messageIds = [...proven, ...(revoked?.keys() ?? []), ...(head?.messageIds ?? [])];
    let left: string[] = [];
    let twice: string[] = [];
    const isWhole = new Set<string>();
    await edit(db, within(link.sessionId, messageIds), now, (draft) => {
      twice = applyFindings(draft, findings);
      const session = draft.sessions.get(link.sessionId);
      for (const { message } of draft.entries.values()) if (isProven(message, draft.config)) isWhole.add(message.id);
      left = (head?.messageIds ?? []).filter((id) => {
        const message = entryOf(draft, link.sessionId, id)?.message;
        return message && session && awaitsSending(message, session, draft.config);
      });
    });
    if (head?.destination === link.destination)
      await acknowledge(db, rows, left, new Set(proofs.map((proof) => proof.mark)));
    const verified = link.verified && {
      ...link.verified,
      missing: link.verified.missing.filter((id) => !isWhole.has(id)),
    };
    const [stored] = await Promise.all([
      saveLink(db, { ...link, accepted, matchUpTo, verified }, now),
      addCommits(db, commits),
    ]);
    return { link: stored, twice };
  });
}
