// All that the server holds of one session, set against what we hold. Both the review and the work itself begin with it.

import { otherWritersNames } from "../alignment/exposure";
import type { Link } from "../alignment/link";
import { asReplaced, DAMAGED, isSentAgain, type LeftBehind, leftBehind } from "../alignment/withdrawal";
import type { DeliveryContext } from "../delivery/context";
import { recordExtraction } from "../delivery/extraction";
import { readGenerations } from "../delivery/generations";
import { allRows, archivedRows, type Reading } from "../delivery/prove";
import { auditIfThere } from "../delivery/verify";
import type { Destination, HeldRow, MemorySession } from "../destinations/destination";
import { commitsOf } from "../store/commits";
import { messagesOf } from "../store/messages";
import { readConfig } from "../store/meta";
import { getSession } from "../store/sessions";
import { digest } from "../transcript/digest";
import type { SessionId } from "../transcript/ids";
import type { Message, Session, Withdrawal } from "../transcript/records";
import { trace } from "./origins";

export interface Survey {
  /** One for each of its memory sessions. */
  readings: Reading[];
  /** For a take-back: those in which other writers hold it under other names. */
  others: Reading[];
  rows: number;
  leftBehind: LeftBehind[];
  /** A hash of those. */
  agreed: string;
  /** What a replacement would send, in order. */
  sending: Message[];
  running: number;
}

/** Gives every memory that the session changed its origin, and resolves with how many extractions have yet to end. */
export async function finishTracing(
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
  await trace(
    ctx,
    server,
    commits.filter(({ untraced }) => untraced),
  );
  return running;
}

/** A session whose metadata is torn can still have a sound live file. */
const liveIn = async (server: Destination, { memory, live }: Omit<Reading, "highest">): Promise<HeldRow[]> =>
  live === "torn" ? server.contents(memory, "live") : live;

/** An archive that a reading leaves out is damaged, unless a later one holds its rows too. */
async function damagedIn(server: Destination, { memory, live, archives, highest }: Reading): Promise<LeftBehind[]> {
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
  own: Reading[],
): Promise<Reading[]> {
  const readings: Reading[] = [];
  for (const name of otherWritersNames(session, link)) {
    const memory = own.some((reading) => reading.memory.id === name) ? undefined : await server.locate(name);
    const holdings = memory && (await server.read(memory, 0));
    if (memory && holdings) readings.push({ memory, ...holdings });
  }
  return readings;
}

/** The caller holds the session's lock. */
export async function survey(
  ctx: DeliveryContext,
  server: Destination,
  destination: string,
  given: Session,
  kind: Withdrawal["kind"],
): Promise<Survey> {
  const { db } = ctx;
  const link = await auditIfThere(ctx, server, destination, given, null);
  const running = link ? await finishTracing(ctx, server, destination, given.id) : 0;
  const [, readings = []] = link ? await readGenerations(server, given, link) : [];
  const [messages, config, stored] = await Promise.all([
    messagesOf(db, given.id),
    readConfig(db),
    getSession(db, given.id),
  ]);
  const session = asReplaced(stored ?? given);
  const rows = readings.flatMap(archivedRows);
  for (const reading of readings) for (const row of await liveIn(server, reading)) rows.push(row);
  const left = link ? leftBehind(kind, rows, messages, { session, link, config }) : [];
  const others = kind === "take back" ? await readOthers(server, session, link, readings) : [];
  const theirRows = others.flatMap(allRows);
  left.push(
    ...theirRows.map(({ rowId, excerpt }): LeftBehind => ({ rowId, excerpt, why: "written by something else" })),
  );
  for (const reading of [...readings, ...others]) left.push(...(await damagedIn(server, reading)));
  return {
    readings,
    running,
    others,
    rows: rows.length + theirRows.length,
    leftBehind: left,
    agreed: digest(
      left
        .map(({ rowId }) => rowId)
        .sort()
        .join(),
    ),
    sending: kind === "replace" ? messages.filter((message) => isSentAgain(message, session, config)) : [],
  };
}

/** The ids of all that one memory session holds now. */
export async function rowIdsIn(server: Destination, memory: MemorySession): Promise<string[]> {
  const { live = [], archives = [] } = (await server.read(memory, 0)) ?? {};
  const rows = [...archivedRows({ archives }), ...(await liveIn(server, { memory, live, archives }))];
  return rows.map(({ rowId }) => rowId);
}
