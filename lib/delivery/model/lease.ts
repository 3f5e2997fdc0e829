// The lease is a file on the memory server that works as a lock, so that only one of a user's installs appends at a
// time. Other releases read it too, so fields may only be added.
import * as v from "valibot";
import type { SessionId } from "../../transcript/ids";
import type { Withdrawal } from "../../transcript/withdrawal";

const InstallWaitFields = { install: v.string(), waitMs: v.number() };

export const WithdrawalSchema: v.GenericSchema<unknown, Withdrawal> = v.object({
  id: v.string(),
  kind: v.picklist(["take back", "replace"]),
  done: v.optional(v.boolean()),
  cancelled: v.optional(v.boolean()),
});

const LeaseSchema = v.looseObject({
  /** Identifies the server, whatever address it is reached at. */
  id: v.string(),
  /** A write counter, which makes each version of the file differ from all earlier ones. */
  writes: v.number(),
  /**
   * The install that has the lock. If the file stays unchanged for `waitMs`, its requests have completed or never will.
   */
  holder: v.optional(v.object(InstallWaitFields)),
  /** Appends that had no response yet when their install released the lock. */
  open: v.array(v.object({ ...InstallWaitFields, sessionId: v.string(), attempt: v.number() })),
  /**
   * Withdrawals by session id. No install sends a session that is taken back, or that another install is still
   * replacing.
   */
  withdrawn: v.optional(v.record(v.string(), WithdrawalSchema)),
});

export type Lease = v.InferOutput<typeof LeaseSchema>;

/** Undefined if the file is absent, empty or damaged. */
export const readLease = (text: string | undefined): Lease | undefined =>
  v.parse(v.fallback(v.optional(v.pipe(v.string(), v.parseJson(), LeaseSchema)), undefined), text);

export const newId = (random: () => number): string =>
  Array.from({ length: 24 }, () => Math.floor(16 * random()).toString(16)).join("");

export const newLease = (random: () => number): Lease => ({ id: newId(random), writes: 0, open: [] });

export const withdrawalInLease = (lease: Lease | undefined, id: SessionId): Withdrawal | undefined =>
  lease?.withdrawn && Object.hasOwn(lease.withdrawn, id) ? lease.withdrawn[id] : undefined;
