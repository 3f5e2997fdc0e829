// Appends a batch, commits it and reads it back, and goes straight on through a backlog while all is as expected.
// - A commit that makes the very next archive shows that there is no other, and that it left the live file empty.
//   So that archive alone is a whole reading, and serves as the read before the next append.
// - The next batch leaves once this one has been seen in its archive, and is committed once this one has its receipts.
//   The server and the database then work side by side, and no attempt but the first row's is ever in an archive.
import type { Link } from "../alignment/link";
import type { Destination, HeldRow } from "../destinations/destination";
import { beginAttempt, outboxOf } from "../store/outbox";
import type { Session } from "../transcript/records";
import type { DeliveryContext } from "./context";
import { marksIn, takeReadings } from "./prove";
import { readBack } from "./read-back";
import { type Unsent, unsentAhead } from "./unsent";

/** `send` keeps the last two up to date, for whoever catches its failure. */
export interface Sending {
  readonly ctx: DeliveryContext;
  readonly server: Destination;
  readonly session: Session;
  rowId: number;
  appending: boolean;
}

interface Batch {
  rowId: number;
  messages: Unsent[];
  /** Resolves with the number of live rows. */
  appended: Promise<number>;
}

interface Follower {
  rowId: number;
  messages: () => Promise<Unsent[]>;
}

/** After this long, other sessions and whoever waits for the lock get their turn. */
const RUN_MS = 3000;

/** Stores the attempt and starts the append, unless the row or the leave to send it has gone. */
async function begin(sending: Sending, link: Link, rowId: number, messages: Unsent[]): Promise<Batch | undefined> {
  const { ctx, server, session } = sending;
  const parts = messages.flatMap(({ id, parts }) => parts.map(({ mark, digest }) => ({ messageId: id, mark, digest })));
  if (!(await beginAttempt(ctx.db, rowId, link.destination, parts, ctx.now))) return undefined;
  const appended = server.append(link.memory, messages, session.directory);
  // It may fail before it is awaited.
  appended.catch(() => {});
  return { rowId, messages, appended };
}

/** The row after the one being sent, masked ahead of its turn, if neither has had trouble. */
async function follower({ ctx, session, rowId }: Sending): Promise<Follower | undefined> {
  const [head, next] = await outboxOf(ctx.db, session.id, 2);
  if (head?.id !== rowId || head.take || next?.destination !== head.destination || next.attempt) return undefined;
  return { rowId: next.id, messages: await unsentAhead(ctx, session, next.messageIds) };
}

/** Anything that the server may hold in part is left to a pass of its own. */
async function follow(sending: Sending, link: Link, next: Follower | undefined): Promise<Batch | undefined> {
  if (!next || link.unclaimed.length > 0) return undefined;
  const messages = await next.messages();
  if (messages.length === 0 || messages.some(({ receipt }) => receipt)) return undefined;
  return begin(sending, link, next.rowId, messages);
}

const holdsExactly = (rows: HeldRow[], messages: Unsent[]): boolean =>
  rows.length === messages.length &&
  rows.every((row, i) => row.messageId && row.marks.join() === messages[i]?.parts.map(({ mark }) => mark).join());

/**
 * `live` rows were in the live file just now. With no `messages`, they are only committed.
 * Resolves with whether it went as far as reading back `sending.rowId`.
 */
export async function send(sending: Sending, known: Link, live: number, messages: Unsent[]): Promise<boolean> {
  const { ctx, server, session, rowId } = sending;
  const end = ctx.now() + RUN_MS;
  let link = known;
  let batch =
    messages.length > 0
      ? await begin(sending, link, rowId, messages)
      : { rowId, messages, appended: Promise.resolve(live) };
  if (!batch) return false;
  for (let others = live; batch; others = 0) {
    Object.assign(sending, { rowId: batch.rowId, appending: true });
    // If this fails, that row's own pass does the same work and reports it.
    const next = follower(sending).catch(() => undefined);
    const held = await batch.appended;
    sending.appending = false;
    // Something else has landed too, so the next pass looks before anything is committed.
    if (held > others + batch.messages.length) return false;
    const number = link.archives + 1;
    const rows = (await server.commit(link.memory)) === number && (await server.archive(link.memory, number));
    if (!rows) {
      await readBack(ctx, server, session, link);
      break;
    }
    const goesOn: boolean = holdsExactly(rows, batch.messages) && ctx.now() < end;
    batch = goesOn ? await follow(sending, link, await next) : undefined;
    const readings = [{ memory: link.memory, live: [], archives: [{ number, rows }], highest: number }];
    link = await takeReadings(ctx, link, readings, marksIn(readings));
  }
  return true;
}
