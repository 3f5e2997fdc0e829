// Appends a batch, commits it and reads it back. While everything is as expected, it continues with the next batch.
// - A long turn takes several appends and one commit. Each append has its own attempt, and waits for the previous
//   response.
// - If a commit creates exactly the next archive, there is no other new archive and the live file is empty. Reading
//   that archive alone is then enough before the next append.
// - The next batch is appended once this one is seen in its archive, and committed once this one has its receipts. The
//   server and the database thus work in parallel, and only the first row's attempt can be in an archive.

import type { Destination, ServerRow } from "../destinations/destination";
import { plural } from "../format/plural";
import { beginAttempt, outboxOf } from "../store/delivery/outbox";
import type { Session } from "../transcript/session";
import type { DeliveryContext } from "./context";
import type { Link } from "./model/link";
import type { OutboxRow, SentPart } from "./model/outbox-row";
import { splitIntoAppends } from "./model/settle";
import { type Batch, type PreparedMessage, prepareBatchAhead } from "./prepare-batch";
import { readBack, recordNewArchives } from "./read-back";
import type { HeldLock, ServerLock } from "./server-lock";

/** `send` keeps `rowId` and `appending` up to date, so that the caller knows what failed if it throws. */
export interface Sending {
  readonly ctx: DeliveryContext;
  readonly server: Destination;
  readonly session: Session;
  readonly serverLock: ServerLock;
  readonly heldLock: HeldLock;
  rowId: number;
  appending: boolean;
}

interface AppendInFlight {
  rowId: number;
  /** The messages that have been appended or are in flight. `rest` has the messages still to append. */
  messages: PreparedMessage[];
  rest?: Batch;
  /** Resolves with the number of live rows. */
  appended: Promise<number>;
}

interface NextRow {
  rowId: number;
  batch: () => Promise<Batch>;
}

/** After this long, delivery yields to other sessions and to whoever is waiting for the session's lock. */
const MAX_RUN_MS = 3000;

function logSent(
  ctx: DeliveryContext,
  { sessionId, batch }: OutboxRow,
  { memory }: Link,
  messages: PreparedMessage[],
): void {
  const message = `${plural(messages.length, "message")} sent to ${memory.id}`;
  ctx.log({ code: "delivery.sent", sessionId, messageId: messages[0]?.id, message, details: { batch } });
}

const sentPartsOf = (messages: PreparedMessage[]): SentPart[] =>
  messages.flatMap(({ id, parts }) =>
    parts.map(({ mark: partKey, digest, leftOut }) => ({ messageId: id, mark: partKey, digest, leftOut })),
  );

/**
 * Stores the attempt and starts the batch's next append. Undefined if the row is gone, the server lock was lost, or
 * sending is no longer allowed.
 */
function beginAppend(
  { ctx, server, serverLock, heldLock }: Sending,
  link: Link,
  rowId: number,
  batch: Batch,
  sent: PreparedMessage[] = [],
): Promise<AppendInFlight | undefined> {
  const { policyHash, peer } = batch;
  const [messages = [], ...later] = splitIntoAppends(batch.messages);
  const rest = later.length > 0 ? { ...batch, messages: later.flat() } : undefined;
  const attempt = {
    parts: sentPartsOf(messages),
    earlier: sent.length > 0 ? sentPartsOf(sent) : undefined,
    policyHash,
  };
  return new Promise((resolve, reject) => {
    const append = async (): Promise<void> => {
      const row = await beginAttempt(ctx.db, rowId, link.destination, attempt, ctx.now);
      if (!row) return;
      serverLock.ownWait(row, 0);
      const appended = server.append(link.memory, messages, peer);
      resolve({ rowId, messages: [...sent, ...messages], rest, appended });
      // The caller handles a failure through `appended`. Awaiting it here only keeps other appends waiting.
      await appended.then(
        () => logSent(ctx, row, link, messages),
        () => {},
      );
    };
    heldLock.during(append).then(() => resolve(undefined), reject);
  });
}

/** Prepares and masks the next row in advance, unless it or the current row has had a failure. */
async function prepareNextRow({ ctx, session, rowId }: Sending): Promise<NextRow | undefined> {
  const [head, next] = await outboxOf(ctx.db, session.id, 2);
  if (head?.id !== rowId || head.take || next?.destination !== head.destination || next.attempt) return undefined;
  // An emptied row's messages were queued again, so the next row may contain the ones that are in flight.
  if (head.messageIds.length === 0) return undefined;
  return { rowId: next.id, batch: await prepareBatchAhead(ctx, session, next.messageIds) };
}

/** A batch that the server may already have in part is left for a separate delivery attempt, which reads first. */
async function beginNextRow(
  sending: Sending,
  link: Link,
  next: NextRow | undefined,
): Promise<AppendInFlight | undefined> {
  if (!next || link.unclaimed.length > 0) return undefined;
  const batch = await next.batch();
  if (batch.messages.length === 0 || batch.messages.some(({ receipt }) => receipt)) return undefined;
  return beginAppend(sending, link, next.rowId, batch);
}

const holdsExactly = (rows: ServerRow[], messages: PreparedMessage[]): boolean =>
  rows.length === messages.length &&
  rows.every(
    (row, i) => row.messageId && row.marks.join() === messages[i]?.parts.map(({ mark: partKey }) => partKey).join(),
  );

/**
 * Sends a batch to a session whose live file was just seen to be empty. If `first` is a number, commits that many live
 * rows instead. Resolves with the link if `sending.rowId` was read back.
 */
export async function send(sending: Sending, known: Link, first: Batch | number): Promise<Link | undefined> {
  const { ctx, server, session, rowId } = sending;
  const end = ctx.elapsed() + MAX_RUN_MS;
  let link = known;
  let batch: AppendInFlight | undefined =
    typeof first === "number"
      ? { rowId, messages: [], appended: Promise.resolve(0) }
      : await beginAppend(sending, link, rowId, first);
  if (!batch) return undefined;
  while (batch) {
    Object.assign(sending, { rowId: batch.rowId, appending: true });
    // If this fails, the next row's own delivery attempt does the same work and reports the error.
    const next: Promise<NextRow | undefined> | undefined = batch.rest
      ? undefined
      : prepareNextRow(sending).catch(() => undefined);
    const liveCount = await batch.appended;
    sending.appending = false;
    // Something else was appended too, so the next attempt must read the session before anything is committed.
    if (liveCount > batch.messages.length) return undefined;
    if (batch.rest) {
      batch = await beginAppend(sending, link, batch.rowId, batch.rest, batch.messages);
      if (batch) continue;
      return undefined;
    }
    const number = link.archives + 1;
    const rows = (await server.commit(link.memory)) === number && (await server.archive(link.memory, number));
    if (!rows) return (await readBack(ctx, server, session, link)).link;
    const goesOn: boolean = holdsExactly(rows, batch.messages) && ctx.elapsed() < end;
    batch = goesOn ? await beginNextRow(sending, link, await next) : undefined;
    const sessionRead = { memory: link.memory, live: [], archives: [{ number, rows }], highest: number };
    link = await recordNewArchives(ctx, server, session, link, sessionRead);
  }
  return link;
}
