// Appends a batch, commits it and reads it back, and goes straight on through a backlog while all is as expected.
// - A long turn takes several appends and one commit. Each append has its own attempt, and leaves once the last is answered.
// - A commit that makes the very next archive shows that there is no other, and that it left the live file empty.
//   So that archive alone is a whole reading, and serves as the read before the next append.
// - The next batch leaves once this one has been seen in its archive, and is committed once this one has its receipts.
//   The server and the database then work side by side, and no attempt but the first row's is ever in an archive.

import type { Link } from "../alignment/link";
import type { OutboxRow, SentPart } from "../alignment/outbox-row";
import { cutAppends } from "../alignment/settle";
import type { Destination, HeldRow } from "../destinations/destination";
import { plural } from "../format/plural";
import { beginAttempt, outboxOf } from "../store/outbox";
import type { Session } from "../transcript/records";
import type { DeliveryContext } from "./context";
import { readBack, takeNews } from "./read-back";
import type { Turn, Turns } from "./turns";
import { type Batch, type Unsent, unsentAhead } from "./unsent";

/** `send` keeps the last two up to date, for whoever catches its failure. */
export interface Sending {
  readonly ctx: DeliveryContext;
  readonly server: Destination;
  readonly session: Session;
  readonly turns: Turns;
  readonly turn: Turn;
  rowId: number;
  appending: boolean;
}

interface UnderWay {
  rowId: number;
  /** What has been appended, or is on its way, and what is still to follow. */
  messages: Unsent[];
  rest?: Batch;
  /** Resolves with the number of live rows. */
  appended: Promise<number>;
}

interface Follower {
  rowId: number;
  batch: () => Promise<Batch>;
}

/** After this long, other sessions and whoever waits for the lock get their turn. */
const RUN_MS = 3000;

function logSent(ctx: DeliveryContext, { sessionId, batch }: OutboxRow, { memory }: Link, messages: Unsent[]): void {
  const message = `${plural(messages.length, "message")} sent to ${memory.id}`;
  ctx.log({ code: "delivery.sent", sessionId, messageId: messages[0]?.id, message, details: { batch } });
}

const sentPartsOf = (messages: Unsent[]): SentPart[] =>
  messages.flatMap(({ id, parts }) =>
    parts.map(({ mark, digest, leftOut }) => ({ messageId: id, mark, digest, leftOut })),
  );

/** Stores the attempt and starts the batch's next append, unless the row, the turn or the leave to send it has gone. */
function begin(
  { ctx, server, turns, turn }: Sending,
  link: Link,
  rowId: number,
  batch: Batch,
  sent: Unsent[] = [],
): Promise<UnderWay | undefined> {
  const { grounds, peer } = batch;
  const [messages = [], ...later] = cutAppends(batch.messages);
  const rest = later.length > 0 ? { ...batch, messages: later.flat() } : undefined;
  const attempt = { parts: sentPartsOf(messages), earlier: sent.length > 0 ? sentPartsOf(sent) : undefined, grounds };
  return new Promise((resolve, reject) => {
    const append = async (): Promise<void> => {
      const row = await beginAttempt(ctx.db, rowId, link.destination, attempt, ctx.now);
      if (!row) return;
      turns.ownWait(row, 0);
      const appended = server.append(link.memory, messages, peer);
      resolve({ rowId, messages: [...sent, ...messages], rest, appended });
      // Whoever awaits it hears of a failure. Here it only holds other appends back.
      await appended.then(
        () => logSent(ctx, row, link, messages),
        () => {},
      );
    };
    turn.during(append).then(() => resolve(undefined), reject);
  });
}

/** The row after the one being sent, masked ahead of its turn, if neither has had trouble. */
async function follower({ ctx, session, rowId }: Sending): Promise<Follower | undefined> {
  const [head, next] = await outboxOf(ctx.db, session.id, 2);
  if (head?.id !== rowId || head.take || next?.destination !== head.destination || next.attempt) return undefined;
  // An emptied row's messages have been queued again, and may be the very ones that are under way.
  if (head.messageIds.length === 0) return undefined;
  return { rowId: next.id, batch: await unsentAhead(ctx, session, next.messageIds) };
}

/** Anything that the server may hold in part is left to a pass of its own. */
async function follow(sending: Sending, link: Link, next: Follower | undefined): Promise<UnderWay | undefined> {
  if (!next || link.unclaimed.length > 0) return undefined;
  const batch = await next.batch();
  if (batch.messages.length === 0 || batch.messages.some(({ receipt }) => receipt)) return undefined;
  return begin(sending, link, next.rowId, batch);
}

const holdsExactly = (rows: HeldRow[], messages: Unsent[]): boolean =>
  rows.length === messages.length &&
  rows.every((row, i) => row.messageId && row.marks.join() === messages[i]?.parts.map(({ mark }) => mark).join());

/**
 * Sends a batch to a session whose live file was empty just now, or commits the given number of rows that were in it.
 * Resolves with the link, if it went as far as reading back `sending.rowId`.
 */
export async function send(sending: Sending, known: Link, first: Batch | number): Promise<Link | undefined> {
  const { ctx, server, session, rowId } = sending;
  const end = ctx.elapsed() + RUN_MS;
  let link = known;
  let batch: UnderWay | undefined =
    typeof first === "number"
      ? { rowId, messages: [], appended: Promise.resolve(0) }
      : await begin(sending, link, rowId, first);
  if (!batch) return undefined;
  while (batch) {
    Object.assign(sending, { rowId: batch.rowId, appending: true });
    // If this fails, that row's own pass does the same work and reports it.
    const next: Promise<Follower | undefined> | undefined = batch.rest
      ? undefined
      : follower(sending).catch(() => undefined);
    const held = await batch.appended;
    sending.appending = false;
    // Something else has landed too, so the next pass looks before anything is committed.
    if (held > batch.messages.length) return undefined;
    if (batch.rest) {
      batch = await begin(sending, link, batch.rowId, batch.rest, batch.messages);
      if (batch) continue;
      return undefined;
    }
    const number = link.archives + 1;
    const rows = (await server.commit(link.memory)) === number && (await server.archive(link.memory, number));
    if (!rows) return (await readBack(ctx, server, session, link)).link;
    const goesOn: boolean = holdsExactly(rows, batch.messages) && ctx.elapsed() < end;
    batch = goesOn ? await follow(sending, link, await next) : undefined;
    const reading = { memory: link.memory, live: [], archives: [{ number, rows }], highest: number };
    link = await takeNews(ctx, server, session, link, reading);
  }
  return link;
}
