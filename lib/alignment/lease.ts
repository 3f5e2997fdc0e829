// What a user's installs write on the memory server to take turns. Later releases must read it, so only add to it.
import * as v from "valibot";
import type { SessionId } from "../transcript/ids";
import type { Withdrawal } from "../transcript/records";

const Waited = { install: v.string(), waitMs: v.number() };

export const WithdrawalSchema: v.GenericSchema<unknown, Withdrawal> = v.object({
  id: v.string(),
  kind: v.picklist(["take back", "replace"]),
  done: v.optional(v.boolean()),
  cancelled: v.optional(v.boolean()),
});

const LeaseSchema = v.looseObject({
  /** The server is known by it, at any address. */
  id: v.string(),
  /** Makes each version of the file differ from all before it. */
  writes: v.number(),
  /** It may append until it writes again. If it falls silent, all that it sent has landed `waitMs` later, or never will. */
  holder: v.optional(v.object(Waited)),
  /** Appends that were unanswered when their install gave the turn up. */
  open: v.array(v.object({ ...Waited, sessionId: v.string(), attempt: v.number() })),
  /** By session. No install sends one that is taken back, or that another has yet to finish replacing. */
  withdrawn: v.optional(v.record(v.string(), WithdrawalSchema)),
});

export type Lease = v.InferOutput<typeof LeaseSchema>;

/** Undefined if the file is absent, empty or damaged. */
export const readLease = (text: string | undefined): Lease | undefined =>
  v.parse(v.fallback(v.optional(v.pipe(v.string(), v.parseJson(), LeaseSchema)), undefined), text);

export const newId = (random: () => number): string =>
  Array.from({ length: 24 }, () => Math.floor(16 * random()).toString(16)).join("");

export const newLease = (random: () => number): Lease => ({ id: newId(random), writes: 0, open: [] });

export const noteOn = (lease: Lease | undefined, id: SessionId): Withdrawal | undefined =>
  lease?.withdrawn && Object.hasOwn(lease.withdrawn, id) ? lease.withdrawn[id] : undefined;
