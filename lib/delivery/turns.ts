// Lets one install at a time append to a server, through a file that only one writer can change.
// - An append needs a turn that began before the read ahead of it, and a write of the file that is still fresh.
// - The server does not turn away a holder that is late. So a successor waits until the file has stood still for as long
//   as that holder's last append can take, and also waits out each append that a holder left unanswered.
// - Waits are timed by `elapsed`, from when this background first saw their cause. No clock is trusted, and none is shared.
// - One install's appends go one at a time too: two that hold the same new secret at once jam the server's vault.

import { type Lease, newId, newLease, noteOn, readLease } from "../alignment/lease";
import type { OutboxRow } from "../alignment/outbox-row";
import { RequestFailure } from "../connection/failure";
import type { Destination } from "../destinations/destination";
import { changeMeta, getMeta, readConfig } from "../store/meta";
import { rowsWithAttempts } from "../store/outbox";
import type { SessionId } from "../transcript/ids";
import type { Withdrawal } from "../transcript/records";
import type { DeliveryContext } from "./context";

export interface Turn {
  /** How long another install's append to this session may still land. */
  theirWait(id: SessionId): number;
  /** Runs `append` unless the turn has been lost. */
  during<T>(append: () => Promise<T>): Promise<T | undefined>;
  noteOn(id: SessionId): Withdrawal | undefined;
  /** Writes the note on a session. Resolves with false if the turn has been lost. */
  announce(id: SessionId, note: Withdrawal): Promise<boolean>;
}

export interface Turns {
  /** Undefined while another install has it. */
  take(server: Destination, destination: string): Promise<Turn | undefined>;
  /** Takes it for `work`, during which nothing releases it. Undefined while another install has it. */
  using<T>(server: Destination, destination: string, work: (turn: Turn) => Promise<T>): Promise<T | undefined>;
  release(): Promise<void>;
  /** How much of `waitMs` is left since this background first asked about this cause. */
  wait(cause: unknown, waitMs: number): number;
  /** How long this row's own attempt may still land. The first call starts the wait. */
  ownWait(row: OutboxRow, waitMs: number): number;
}

interface Held {
  server: Destination;
  destination: string;
  lease: Lease;
  /** The file as it stands. */
  text: string | undefined;
  freshMs: number;
  /** When the last write began. `elapsed` stands still while the computer sleeps, and `now` can be set back. */
  writtenAt: { now: number; elapsed: number };
}

const LOCK = "turn";
/** A write of the file is fresh for this share of the wait before sending again. */
const FRESH = 1 / 8;
const LEAST_FRESH_MS = 5000;
const MOST_WATCHED = 5000;

export function createTurns(ctx: DeliveryContext): Turns {
  const { db } = ctx;
  const firstSeen = new Map<string, number>();
  let current: { held: Held; turn: Turn } | undefined;
  let users = 0;

  /** Forgetting a cause only makes its wait begin again. */
  function left(cause: unknown, waitMs: number): number {
    const key = JSON.stringify(cause);
    if (firstSeen.size > MOST_WATCHED) firstSeen.clear();
    const since = firstSeen.get(key) ?? ctx.elapsed();
    firstSeen.set(key, since);
    return since + waitMs - ctx.elapsed();
  }
  const stillOpen = ({ open }: Lease, install: string): Lease["open"] =>
    open.filter((append) => append.install !== install && left(append, append.waitMs) > 0);

  async function installId(): Promise<string> {
    if (!(await getMeta(db, "install"))) await changeMeta(db, "install", (id) => id ?? newId(ctx.random));
    return (await getMeta(db, "install")) ?? "";
  }

  /** Resolves with whether the file was still as we knew it. */
  async function write(held: Held, change: Partial<Lease>): Promise<boolean> {
    const lease = { ...held.lease, ...change, writes: held.lease.writes + 1 };
    const [text, writtenAt] = [JSON.stringify(lease), { now: ctx.now(), elapsed: ctx.elapsed() }];
    if (!(await held.server.note.swap(held.text, text))) return false;
    Object.assign(held, { lease, text, writtenAt });
    return true;
  }

  const isFresh = ({ writtenAt, freshMs }: Held): boolean =>
    Math.max(ctx.now() - writtenAt.now, ctx.elapsed() - writtenAt.elapsed) < freshMs;

  /** Writes the file if that is due, or there is a `change`. Whatever goes wrong ends the turn. */
  async function keep(held: Held, change?: Partial<Lease>): Promise<boolean> {
    const mine = current;
    if (mine?.held !== held) return false;
    if (isFresh(held) && !change) return true;
    current = undefined;
    if (!(await write(held, change ?? {}))) return false;
    if (!isFresh(held))
      throw new RequestFailure("failed", "The memory server is too slow to agree on whose turn it is");
    current = mine;
    return true;
  }

  async function acquire(server: Destination, destination: string): Promise<Turn | undefined> {
    const [install, { settings }, text] = await Promise.all([installId(), readConfig(db), server.note.read()]);
    const lease = readLease(text) ?? newLease(ctx.random);
    const open = stillOpen(lease, install);
    if (lease.holder && lease.holder.install !== install && left(text, lease.holder.waitMs) > 0) return undefined;
    const freshMs = Math.max(FRESH * settings.delays.resendWaitMs, LEAST_FRESH_MS);
    const held: Held = { server, destination, lease, text, freshMs, writtenAt: { now: 0, elapsed: 0 } };
    if (!(await write(held, { open, holder: { install, waitMs: freshMs + settings.delays.resendWaitMs } })))
      return undefined;
    const turn: Turn = {
      theirWait: (id) =>
        Math.max(0, ...open.map((append) => (append.sessionId === id ? left(append, append.waitMs) : 0))),
      during: (append) => ctx.lock(LOCK, async () => ((await keep(held)) ? append() : undefined)),
      noteOn: (id) => noteOn(held.lease, id),
      announce: (id, note) => ctx.lock(LOCK, () => keep(held, { withdrawn: { ...held.lease.withdrawn, [id]: note } })),
    };
    current = { held, turn };
    return turn;
  }

  async function giveUp(): Promise<void> {
    if (!current) return;
    const { held } = current;
    current = undefined;
    const [install, { settings }, rows] = await Promise.all([installId(), readConfig(db), rowsWithAttempts(db)]);
    const ours = rows
      .filter(({ destination }) => destination === held.destination)
      .map(({ sessionId, attempt }) => ({
        install,
        waitMs: settings.delays.resendWaitMs,
        sessionId,
        attempt: attempt?.openUntil ?? 0,
      }));
    await write(held, { holder: undefined, open: [...stillOpen(held.lease, install), ...ours] }).catch(
      (error: unknown) => {
        // The others then wait for the turn to lapse.
        if (!(error instanceof RequestFailure)) throw error;
      },
    );
  }

  const heldFor = (destination: string): Turn | undefined =>
    current?.held.destination === destination ? current.turn : undefined;

  async function take(server: Destination, destination: string): Promise<Turn | undefined> {
    // The address or the key may have changed since.
    if (current?.held.destination === destination) current.held.server = server;
    return (
      heldFor(destination) ??
      ctx.lock(LOCK, async () => heldFor(destination) ?? giveUp().then(() => acquire(server, destination)))
    );
  }

  return {
    take,
    async using(server, destination, work) {
      users++;
      try {
        const turn = await take(server, destination);
        return turn && (await work(turn));
      } finally {
        users--;
      }
    },
    release: async () => (current && users === 0 ? ctx.lock(LOCK, giveUp) : undefined),
    wait: left,
    ownWait: ({ id, attempt }, waitMs) => (attempt ? left([id, attempt.openUntil], waitMs) : 0),
  };
}
