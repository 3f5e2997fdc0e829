// Turns what a memory server holds into receipts.

import type { Commit } from "../alignment/commit";
import { type HeldMark, holdUpOf, type Link } from "../alignment/link";
import type { Destination, HeldRow, Holdings, MemorySession } from "../destinations/destination";
import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import { isOfOtherCopy } from "../sources/registry";
import { readConfig } from "../store/meta";
import { firstRowOf } from "../store/outbox";
import { type Findings, type Proof, type Written, writeFindings } from "../store/receipts";
import type { Session } from "../transcript/records";
import { claim } from "./claim";
import type { DeliveryContext } from "./context";
import type { Unsent } from "./unsent";

export interface Reading extends Holdings {
  memory: MemorySession;
}

/**
 * A live file that is damaged, or holds a part twice, is never committed. Browsers repeat a request by themselves
 * when a kept-alive connection breaks before its reply, and the server takes both.
 */
export function isSpoiled({ live }: Holdings): boolean {
  if (live === "torn") return true;
  const marks = live.flatMap((row) => (row.messageId ? row.marks : []));
  return new Set(marks).size < marks.length;
}

export const liveRows = (holdings: Holdings): HeldRow[] =>
  holdings.live === "torn" || isSpoiled(holdings) ? [] : holdings.live;
export const archivedRows = ({ archives }: Pick<Holdings, "archives">): HeldRow[] =>
  archives.flatMap(({ rows }) => rows);
export const allRows = (holdings: Holdings): HeldRow[] => [...archivedRows(holdings), ...liveRows(holdings)];

export function newLink(ctx: DeliveryContext, destination: string, { id }: Session, memory: MemorySession): Link {
  ctx.log({
    code: "session.linked",
    sessionId: id,
    message: `Linked to ${memory.id}`,
    details: { memoryId: memory.id, uri: memory.uri },
  });
  return { destination, sessionId: id, memory, earlier: [], archives: 0, unclaimed: [], strangers: [], accepted: [] };
}

export function marksIn(readings: Reading[]): HeldMark[] {
  return readings.flatMap(({ memory, archives }) =>
    archives.flatMap(({ number, rows }) =>
      rows.flatMap(({ messageId, marks }) =>
        messageId ? marks.map((mark) => ({ messageId, mark, memoryId: memory.id, archive: number })) : [],
      ),
    ),
  );
}

function commitsIn({ destination, sessionId }: Link, readings: Reading[], at: number, checkAt: number): Commit[] {
  return readings.flatMap(({ memory, archives }) =>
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
 * Writes the receipts that `readings` prove. The last reading is of the
 * link's present memory session. `news` are the archived marks that have no receipt.
 */
export async function takeReadings(
  ctx: DeliveryContext,
  server: Destination,
  before: Link,
  readings: Reading[],
  news: HeldMark[],
  revoked?: Findings["revoked"],
): Promise<Written> {
  const { db } = ctx;
  const { sessionId } = before;
  const [head, { settings }] = await Promise.all([firstRowOf(db, sessionId), readConfig(db)]);
  const sent = new Map(
    [...(head?.attempt?.earlier ?? []), ...(head?.attempt?.parts ?? [])].map((part) => [part.mark, part]),
  );
  const ours = news.flatMap((item) => {
    const part = sent.get(item.mark);
    return part ? { ...part, ...item } : [];
  });
  const others = news.filter((item) => !sent.has(item.mark));
  const queued = new Set(head?.messageIds);
  const adopted = await claim(ctx, server, before, [
    ...others,
    ...before.unclaimed.filter((item) => queued.has(item.messageId)),
  ]);
  const claimed = new Set(adopted.map((proof) => proof.mark));
  const strangers = readings
    .flatMap(allRows)
    .filter((row) => !row.messageId)
    .map((row) => row.rowId);
  const { archives = [], born = before.born } = readings.at(-1) ?? {};
  const link: Link = {
    ...before,
    born,
    archives: archives.at(-1)?.number ?? before.archives,
    barren: archives.length > 0 ? undefined : before.barren,
    unclaimed: [...before.unclaimed, ...others].filter((item) => !claimed.has(item.mark)),
    strangers: [...new Set([...before.strangers, ...strangers])],
  };
  const now = ctx.now();
  const batchOf = (ids: string[] = []): string | undefined =>
    ids.some((id) => queued.has(id)) ? head?.batch : undefined;
  const commits = commitsIn(link, readings, now, now + settings.delays.extractionMs);
  for (const commit of commits) commit.batch = batchOf(commit.messageIds);
  const written = await writeFindings(db, { link, proofs: [...ours, ...adopted], revoked, commits }, now);

  const count = (proofs: Proof[]): string => plural(new Set(proofs.map((proof) => proof.messageId)).size, "message");
  const note = (code: LogEntry["code"], message: string, proofs: Proof[] = []): void => {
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
    note("delivery.committed", `${count(ours)} read back from archive ${last.archive} of ${last.memoryId}`, ours);
  if (adopted.length > 0)
    note(
      "session.adopted",
      `${link.memory.id} already holds ${count(adopted)} from another install of Keptlog`,
      adopted,
    );
  if (link.strangers.length > before.strangers.length && holdUpOf(link) === "strangers") {
    note(
      "session.foreign",
      `Paused: something else, probably the agent's memory plugin, has written to ${link.memory.id}`,
    );
  }
  return written;
}

const contentHash = (mark: string): string => mark.slice(mark.lastIndexOf("#"));

/** A part that differs from an archived one only in what is masked, or in the format of its copy, is already there. */
export async function adoptTwins(ctx: DeliveryContext, link: Link, messages: Unsent[]): Promise<boolean> {
  const proofs = messages.flatMap(({ id, format, parts, receipt }) =>
    parts.flatMap((part) => {
      const twin = receipt?.parts.find(({ mark }) =>
        isOfOtherCopy(mark, format) ? contentHash(mark) === contentHash(part.mark) : mark === part.mark,
      );
      if (!receipt || !twin) return [];
      return {
        messageId: id,
        mark: twin.mark,
        digest: part.digest,
        leftOut: part.leftOut,
        memoryId: receipt.memoryId,
        archive: receipt.archive,
      };
    }),
  );
  if (proofs.length > 0) await writeFindings(ctx.db, { link, proofs, commits: [] }, ctx.now());
  return proofs.length > 0;
}
