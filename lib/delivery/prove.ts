// Turns what was read from a memory server into receipts.

import type { Destination, MemorySession, ServerRow, SessionContents } from "../destinations/destination";
import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import { isOfOtherFormat } from "../sources/registry";
import { readConfig } from "../store/core/meta";
import { firstRowOf } from "../store/delivery/outbox";
import { type Proof, type ReadBackResult, type SavedReadBack, saveReadBack } from "../store/delivery/receipts";
import type { Session } from "../transcript/session";
import type { DeliveryContext } from "./context";
import { matchArchivedParts } from "./match-archived";
import type { Commit } from "./model/commit";
import { type ArchivedPart, type Link, linkBlockerOf } from "./model/link";
import type { PreparedMessage } from "./prepare-batch";

export interface MemorySessionRead extends SessionContents {
  memory: MemorySession;
}

/**
 * A live file that is damaged, or contains a part twice, is never committed. A part can arrive twice because browsers
 * repeat a request when a keep-alive connection breaks before the response.
 */
export function isCorrupt({ live }: SessionContents): boolean {
  if (live === "torn") return true;
  const partKeys = live.flatMap((row) => (row.messageId ? row.marks : []));
  return new Set(partKeys).size < partKeys.length;
}

export const liveRows = (contents: SessionContents): ServerRow[] =>
  contents.live === "torn" || isCorrupt(contents) ? [] : contents.live;
export const archivedRows = ({ archives }: Pick<SessionContents, "archives">): ServerRow[] =>
  archives.flatMap(({ rows }) => rows);
export const allRows = (contents: SessionContents): ServerRow[] => [...archivedRows(contents), ...liveRows(contents)];

export function newLink(ctx: DeliveryContext, destination: string, { id }: Session, memory: MemorySession): Link {
  ctx.log({
    code: "session.linked",
    sessionId: id,
    message: `Linked to ${memory.id}`,
    details: { memoryId: memory.id, uri: memory.uri },
  });
  return { destination, sessionId: id, memory, earlier: [], archives: 0, unclaimed: [], strangers: [], accepted: [] };
}

export function archivedPartsIn(reads: MemorySessionRead[]): ArchivedPart[] {
  return reads.flatMap(({ memory, archives }) =>
    archives.flatMap(({ number, rows }) =>
      rows.flatMap(({ messageId, marks: partKeys }) =>
        messageId
          ? partKeys.map((partKey) => ({ messageId, mark: partKey, memoryId: memory.id, archive: number }))
          : [],
      ),
    ),
  );
}

function commitsIn(
  { destination, sessionId }: Link,
  reads: MemorySessionRead[],
  at: number,
  checkAt: number,
): Commit[] {
  return reads.flatMap(({ memory, archives }) =>
    archives.map(
      ({ number, rows }): Commit => ({
        destination,
        sessionId,
        memory,
        archive: number,
        at,
        messages: rows.length,
        lacksPrompt: !rows.some(({ role }) => role === "user") || undefined,
        messageIds: rows.flatMap((row) => row.messageId ?? []),
        extraction: { state: "running" },
        checkAt,
      }),
    ),
  );
}

/**
 * Writes the receipts that `reads` prove. The last read is of the link's current memory session. `unproven` are the
 * archived parts that have no receipt yet.
 */
export async function recordReads(
  ctx: DeliveryContext,
  server: Destination,
  before: Link,
  reads: MemorySessionRead[],
  unproven: ArchivedPart[],
  revoked?: ReadBackResult["revoked"],
): Promise<SavedReadBack> {
  const { db } = ctx;
  const { sessionId } = before;
  const [head, { settings }] = await Promise.all([firstRowOf(db, sessionId), readConfig(db)]);
  const sent = new Map(
    [...(head?.attempt?.earlier ?? []), ...(head?.attempt?.parts ?? [])].map((part) => [part.mark, part]),
  );
  const ours = unproven.flatMap((item) => {
    const part = sent.get(item.mark);
    return part ? { ...part, ...item } : [];
  });
  const others = unproven.filter((item) => !sent.has(item.mark));
  const queued = new Set(head?.messageIds);
  const adopted = await matchArchivedParts(ctx, server, before, [
    ...others,
    ...before.unclaimed.filter((item) => queued.has(item.messageId)),
  ]);
  const claimed = new Set(adopted.map((proof) => proof.mark));
  const foreignRowIds = reads
    .flatMap(allRows)
    .filter((row) => !row.messageId)
    .map((row) => row.rowId);
  const { archives = [], born = before.born } = reads.at(-1) ?? {};
  const link: Link = {
    ...before,
    born,
    archives: archives.at(-1)?.number ?? before.archives,
    barren: archives.length > 0 ? undefined : before.barren,
    unclaimed: [...before.unclaimed, ...others].filter((item) => !claimed.has(item.mark)),
    strangers: [...new Set([...before.strangers, ...foreignRowIds])],
  };
  const now = ctx.now();
  const batchOf = (ids: string[]): string | undefined => (ids.some((id) => queued.has(id)) ? head?.batch : undefined);
  const commits = commitsIn(link, reads, now, now + settings.delays.extractionMs);
  for (const commit of commits) commit.batch = batchOf(commit.messageIds);
  const written = await saveReadBack(db, { link, proofs: [...ours, ...adopted], revoked, commits }, now);

  const count = (proofs: Proof[]): string => plural(new Set(proofs.map((proof) => proof.messageId)).size, "message");
  const log = (code: LogEntry["code"], message: string, proofs: Proof[] = []): void => {
    const ids = proofs.map((proof) => proof.messageId);
    ctx.log({
      code,
      sessionId,
      messageId: ids.at(-1),
      message,
      details: { memoryId: link.memory.id, batch: batchOf(ids) },
    });
  };
  const last = ours.at(-1);
  if (last)
    log("delivery.committed", `${count(ours)} read back from archive ${last.archive} of ${last.memoryId}`, ours);
  if (adopted.length > 0)
    log(
      "session.adopted",
      `${link.memory.id} already holds ${count(adopted)} from another install of Keptlog`,
      adopted,
    );
  if (link.strangers.length > before.strangers.length && linkBlockerOf(link) === "strangers") {
    log(
      "session.foreign",
      `Paused: something else, probably the agent's memory plugin, has written to ${link.memory.id}`,
    );
  }
  return written;
}

const contentHash = (partKey: string): string => partKey.slice(partKey.lastIndexOf("#"));

/** Writes receipts for parts that differ from an archived part only in what is masked, or in their agent's format. */
export async function adoptEquivalentParts(
  ctx: DeliveryContext,
  link: Link,
  messages: PreparedMessage[],
): Promise<boolean> {
  const proofs = messages.flatMap(({ id, format, parts, receipt }) =>
    parts.flatMap((part) => {
      const equivalent = receipt?.parts.find(({ mark: partKey }) =>
        isOfOtherFormat(partKey, format) ? contentHash(partKey) === contentHash(part.mark) : partKey === part.mark,
      );
      if (!receipt || !equivalent) return [];
      return {
        messageId: id,
        mark: equivalent.mark,
        digest: part.digest,
        leftOut: part.leftOut,
        memoryId: receipt.memoryId,
        archive: receipt.archive,
      };
    }),
  );
  if (proofs.length > 0) await saveReadBack(ctx.db, { link, proofs, commits: [] }, ctx.now());
  return proofs.length > 0;
}
