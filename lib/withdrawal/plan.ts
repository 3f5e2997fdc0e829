// Compares everything that the server has for a session with what we have. Both the review and the withdrawal start
// from this.

import type { DeliveryContext } from "../delivery/context";
import { recordExtraction } from "../delivery/extraction";
import { readGenerations } from "../delivery/generations";
import { otherWritersNames } from "../delivery/model/exposure";
import type { Link } from "../delivery/model/link";
import { allRows, archivedRows, type MemorySessionRead } from "../delivery/prove";
import { auditIfThere } from "../delivery/verify";
import type { Destination, MemorySession, ServerRow } from "../destinations/destination";
import { recordOrigins } from "../memories/origins";
import { messagesOf } from "../store/core/message-ranges";
import { readConfig } from "../store/core/meta";
import { getSession } from "../store/core/sessions";
import { commitsOf } from "../store/delivery/commits";
import { hash64 } from "../transcript/hash";
import type { SessionId } from "../transcript/ids";
import type { Message } from "../transcript/message";
import type { Session } from "../transcript/session";
import type { Withdrawal } from "../transcript/withdrawal";
import { asReplaced, DAMAGED, findLostRows, isSentAgain, type LostRow } from "./model/withdrawal";

export interface WithdrawalPlan {
  /** One read for each of the session's memory sessions. */
  reads: MemorySessionRead[];
  /** For a take-back: the memory sessions in which other writers stored the session under other names. */
  others: MemorySessionRead[];
  rows: number;
  lostRows: LostRow[];
  /** A hash of the ids of `lostRows`. */
  agreed: string;
  /** What a replacement would send, in order. */
  sending: Message[];
  running: number;
}

/**
 * Records the origin of every memory that the session changed. Resolves with the number of extractions still running.
 */
export async function finishRecordingOrigins(
  ctx: DeliveryContext,
  server: Destination,
  destination: string,
  sessionId: SessionId,
): Promise<number> {
  let running = 0;
  for (const commit of await commitsOf(ctx.db, destination, sessionId)) {
    if (commit.extraction.state !== "running") continue;
    const extraction = await server.extraction(commit.memory, commit.archive);
    if (extraction.state === "running") running++;
    else await recordExtraction(ctx, commit, extraction);
  }
  const commits = await commitsOf(ctx.db, destination, sessionId);
  await recordOrigins(
    ctx,
    server,
    commits.filter(({ untraced }) => untraced),
  );
  return running;
}

/** A session with damaged metadata can still have a readable live file. */
const liveIn = async (
  server: Destination,
  { memory, live }: Omit<MemorySessionRead, "highest">,
): Promise<ServerRow[]> => (live === "torn" ? server.contents(memory, "live") : live);

/** An archive that a read omits is damaged, unless a later archive contains its rows too. */
async function damagedIn(
  server: Destination,
  { memory, live, archives, highest }: MemorySessionRead,
): Promise<LostRow[]> {
  const names = live === "torn" ? [`The live file of ${memory.id}`] : [];
  const read = new Set(archives.map(({ number }) => number));
  for (let number = 1; number <= highest; number++)
    if (!read.has(number) && !(await server.archive(memory, number))) names.push(`Archive ${number} of ${memory.id}`);
  return names.map((name) => ({ rowId: name, excerpt: name, why: DAMAGED }));
}

async function readOthers(
  server: Destination,
  session: Session,
  link: Link | undefined,
  own: MemorySessionRead[],
): Promise<MemorySessionRead[]> {
  const reads: MemorySessionRead[] = [];
  for (const name of otherWritersNames(session, link)) {
    const memory = own.some((sessionRead) => sessionRead.memory.id === name) ? undefined : await server.locate(name);
    const contents = memory && (await server.read(memory, 0));
    if (memory && contents) reads.push({ memory, ...contents });
  }
  return reads;
}

/** The caller must have the session's lock. */
export async function planWithdrawal(
  ctx: DeliveryContext,
  server: Destination,
  destination: string,
  given: Session,
  kind: Withdrawal["kind"],
): Promise<WithdrawalPlan> {
  const { db } = ctx;
  const link = await auditIfThere(ctx, server, destination, given, null);
  const running = link ? await finishRecordingOrigins(ctx, server, destination, given.id) : 0;
  const [, reads = []] = link ? await readGenerations(server, given, link) : [];
  const [messages, config, stored] = await Promise.all([
    messagesOf(db, given.id),
    readConfig(db),
    getSession(db, given.id),
  ]);
  const session = asReplaced(stored ?? given);
  const rows = reads.flatMap(archivedRows);
  for (const sessionRead of reads) for (const row of await liveIn(server, sessionRead)) rows.push(row);
  const lost = link ? findLostRows(kind, rows, messages, { session, link, config }) : [];
  const others = kind === "take back" ? await readOthers(server, session, link, reads) : [];
  const theirRows = others.flatMap(allRows);
  lost.push(...theirRows.map(({ rowId, excerpt }): LostRow => ({ rowId, excerpt, why: "written by something else" })));
  for (const sessionRead of [...reads, ...others]) lost.push(...(await damagedIn(server, sessionRead)));
  return {
    reads,
    running,
    others,
    rows: rows.length + theirRows.length,
    lostRows: lost,
    agreed: hash64(
      lost
        .map(({ rowId }) => rowId)
        .sort()
        .join(),
    ),
    sending: kind === "replace" ? messages.filter((message) => isSentAgain(message, session, config)) : [],
  };
}

/** The ids of all the rows that a memory session has now. */
export async function rowIdsIn(server: Destination, memory: MemorySession): Promise<string[]> {
  const { live = [], archives = [] } = (await server.read(memory, 0)) ?? {};
  const rows = [...archivedRows({ archives }), ...(await liveIn(server, { memory, live, archives }))];
  return rows.map(({ rowId }) => rowId);
}
