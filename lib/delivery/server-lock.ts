// The server lock lets one install at a time append. It is the lease file on the server, changed by compare-and-swap.
// - An append needs a lock that was taken before the preceding read, and renewed recently.
// - The server does not reject a holder whose lock has expired. So the next install waits until the file has been
//   unchanged for as long as the holder's last append can take, and also waits out each append that a holder left
//   unanswered.
// - Waits are measured with `elapsed`, from when this background first saw their cause, so no clocks need to agree.
// - One install's appends also go one at a time: two with the same new secret would store it twice in the server's
//   vault.

import { RequestFailure } from "../connection/failure";
import type { Destination } from "../destinations/destination";
import { changeMeta, getMeta, readConfig } from "../store/core/meta";
import { rowsWithAttempts } from "../store/delivery/outbox";
import type { SessionId } from "../transcript/ids";
import type { Withdrawal } from "../transcript/withdrawal";
import type { DeliveryContext } from "./context";
import { type Lease, newId, newLease, readLease, withdrawalInLease } from "./model/lease";
import type { OutboxRow } from "./model/outbox-row";

export interface HeldLock {
  /** How much longer another install's append to this session may still take effect. */
  otherInstallWait(id: SessionId): number;
  /** Runs `append` unless the lock has been lost. */
  during<T>(append: () => Promise<T>): Promise<T | undefined>;
  withdrawalOf(id: SessionId): Withdrawal | undefined;
  /** Records a session's withdrawal in the lease file. Resolves with false if the lock has been lost. */
  announce(id: SessionId, withdrawal: Withdrawal): Promise<boolean>;
}

export interface ServerLock {
  /** Resolves with undefined while another install has the lock. */
  take(server: Destination, destination: string): Promise<HeldLock | undefined>;
  /** Takes the lock, and prevents its release until `work` ends. Undefined while another install has it. */
  using<T>(server: Destination, destination: string, work: (heldLock: HeldLock) => Promise<T>): Promise<T | undefined>;
  release(): Promise<void>;
  /** How much of `waitMs` remains, counted from the first call with this `cause`. */
  wait(cause: unknown, waitMs: number): number;
  /** How much longer this row's own attempt may still take effect. The first call starts the wait. */
  ownWait(row: OutboxRow, waitMs: number): number;
}

interface LeaseState {
  server: Destination;
  destination: string;
  lease: Lease;
  /** The lease file's text, as we last read or wrote it. */
  text: string | undefined;
  freshMs: number;
  /**
   * When the last write began, on both clocks: `elapsed` pauses while the computer sleeps, and `now` can be set back.
   */
  writtenAt: { now: number; elapsed: number };
}

const LOCAL_MUTEX = "turn";
/** The lock is renewed after this fraction of `resendWaitMs`. */
const FRESH_FRACTION = 1 / 8;
const MIN_FRESH_MS = 5000;
const MAX_TIMED_WAITS = 5000;

export function createServerLock(ctx: DeliveryContext): ServerLock {
  const { db } = ctx;
  const firstSeen = new Map<string, number>();
  let current: { held: LeaseState; heldLock: HeldLock } | undefined;
  let users = 0;

  /** Clearing the map is safe, because that only restarts the waits. */
  function remainingWait(cause: unknown, waitMs: number): number {
    const key = JSON.stringify(cause);
    if (firstSeen.size > MAX_TIMED_WAITS) firstSeen.clear();
    const since = firstSeen.get(key) ?? ctx.elapsed();
    firstSeen.set(key, since);
    return since + waitMs - ctx.elapsed();
  }
  const stillOpen = ({ open }: Lease, install: string): Lease["open"] =>
    open.filter((append) => append.install !== install && remainingWait(append, append.waitMs) > 0);

  async function installId(): Promise<string> {
    if (!(await getMeta(db, "install"))) await changeMeta(db, "install", (id) => id ?? newId(ctx.random));
    return (await getMeta(db, "install")) ?? "";
  }

  /** Resolves with false if someone else has changed the file. */
  async function write(state: LeaseState, change: Partial<Lease>): Promise<boolean> {
    const lease = { ...state.lease, ...change, writes: state.lease.writes + 1 };
    const [text, writtenAt] = [JSON.stringify(lease), { now: ctx.now(), elapsed: ctx.elapsed() }];
    if (!(await state.server.leaseFile.swap(state.text, text))) return false;
    Object.assign(state, { lease, text, writtenAt });
    return true;
  }

  const isFresh = ({ writtenAt, freshMs }: LeaseState): boolean =>
    Math.max(ctx.now() - writtenAt.now, ctx.elapsed() - writtenAt.elapsed) < freshMs;

  /** Writes the lease file if it is due for renewal, or there is a `change`. Any failure gives up the lock. */
  async function renew(state: LeaseState, change?: Partial<Lease>): Promise<boolean> {
    const mine = current;
    if (mine?.held !== state) return false;
    if (isFresh(state) && !change) return true;
    current = undefined;
    if (!(await write(state, change ?? {}))) return false;
    if (!isFresh(state))
      throw new RequestFailure("failed", "The memory server is too slow to agree on whose turn it is");
    current = mine;
    return true;
  }

  async function acquire(server: Destination, destination: string): Promise<HeldLock | undefined> {
    const [install, { settings }, text] = await Promise.all([installId(), readConfig(db), server.leaseFile.read()]);
    const lease = readLease(text) ?? newLease(ctx.random);
    const open = stillOpen(lease, install);
    if (lease.holder && lease.holder.install !== install && remainingWait(text, lease.holder.waitMs) > 0)
      return undefined;
    const freshMs = Math.max(FRESH_FRACTION * settings.delays.resendWaitMs, MIN_FRESH_MS);
    const state: LeaseState = { server, destination, lease, text, freshMs, writtenAt: { now: 0, elapsed: 0 } };
    if (!(await write(state, { open, holder: { install, waitMs: freshMs + settings.delays.resendWaitMs } })))
      return undefined;
    const heldLock: HeldLock = {
      otherInstallWait: (id) =>
        Math.max(0, ...open.map((append) => (append.sessionId === id ? remainingWait(append, append.waitMs) : 0))),
      during: (append) => ctx.lock(LOCAL_MUTEX, async () => ((await renew(state)) ? append() : undefined)),
      withdrawalOf: (id) => withdrawalInLease(state.lease, id),
      announce: (id, withdrawal) =>
        ctx.lock(LOCAL_MUTEX, () => renew(state, { withdrawn: { ...state.lease.withdrawn, [id]: withdrawal } })),
    };
    current = { held: state, heldLock };
    return heldLock;
  }

  async function releaseLease(): Promise<void> {
    if (!current) return;
    const { held: state } = current;
    current = undefined;
    const [install, { settings }, rows] = await Promise.all([installId(), readConfig(db), rowsWithAttempts(db)]);
    const ours = rows
      .filter(({ destination }) => destination === state.destination)
      .map(({ sessionId, attempt }) => ({
        install,
        waitMs: settings.delays.resendWaitMs,
        sessionId,
        attempt: attempt?.openUntil ?? 0,
      }));
    await write(state, { holder: undefined, open: [...stillOpen(state.lease, install), ...ours] }).catch(
      (error: unknown) => {
        // Other installs then wait for the lock to expire.
        if (!(error instanceof RequestFailure)) throw error;
      },
    );
  }

  const heldFor = (destination: string): HeldLock | undefined =>
    current?.held.destination === destination ? current.heldLock : undefined;

  async function take(server: Destination, destination: string): Promise<HeldLock | undefined> {
    // The address or the key may have changed since the lock was taken.
    if (current?.held.destination === destination) current.held.server = server;
    return (
      heldFor(destination) ??
      ctx.lock(LOCAL_MUTEX, async () => heldFor(destination) ?? releaseLease().then(() => acquire(server, destination)))
    );
  }

  return {
    take,
    async using(server, destination, work) {
      users++;
      try {
        const heldLock = await take(server, destination);
        return heldLock && (await work(heldLock));
      } finally {
        users--;
      }
    },
    release: async () => (current && users === 0 ? ctx.lock(LOCAL_MUTEX, releaseLease) : undefined),
    wait: remainingWait,
    ownWait: ({ id, attempt }, waitMs) => (attempt ? remainingWait([id, attempt.openUntil], waitMs) : 0),
  };
}
