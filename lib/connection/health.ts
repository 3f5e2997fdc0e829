// What is stored about the two kinds of server.

import type { Outage } from "./failure";

/** "failing": something listens there, and answers with an error, or too late. */
export type ServerProblem = Outage | "failing";

export interface Health<Problem = ServerProblem> {
  state: "unknown" | "ok" | "down";
  /** In a row. */
  failures: number;
  problem?: Problem;
  detail?: string;
  version?: string;
}

export const FAILURES_BEFORE_DOWN = 3;

/** A server that was well stays so until it has failed repeatedly. A refused key does not go away by itself. */
export function afterFailure<P, H extends Health<P>>(health: H, problem: P, detail: string): H {
  const failures = health.failures + 1;
  const doubtful =
    health.state === "ok" && problem !== "auth" && problem !== "other-user" && failures < FAILURES_BEFORE_DOWN;
  return doubtful ? { ...health, failures } : { ...health, state: "down", failures, problem, detail };
}

export function afterSuccess<H extends Health<unknown>>(health: H, version: string): H {
  return { ...health, state: "ok", failures: 0, problem: undefined, detail: undefined, version };
}

export interface EngineStatus extends Health {
  url: string;
  /** That of the source which it last answered to. */
  format?: string;
  /** Why its sessions could not be listed, the last time that they were asked for. */
  unlisted?: string;
  /** Its pairing ends at `at`, and has not been renewed. */
  lapsing?: { at: number; since: number };
  heardAt?: number;
  /** The newest time of update that its listing has shown. */
  listedThrough?: number;
  /** How many events of each type that we do not know have come. */
  unknownEvents: Record<string, number>;
}

/** An agent's service that answers at its default address, which is not in the settings. */
export interface Unpaired {
  url: string;
  format: string;
}

export interface Advice {
  sentence: string;
  /** To run in a terminal. */
  command?: string;
  /** For a user whom the first does not fit. */
  otherwise?: { sentence: string; command: string };
}

export type MemoryProblem = ServerProblem | "other-user";

export interface MemoryStatus extends Health<MemoryProblem> {
  /** When to ask it again. */
  checkAt: number;
  /** There is something to send, and another install is delivering. */
  awaitsTurn?: boolean;
}

export const newEngineStatus = (url: string): EngineStatus => ({
  url,
  state: "unknown",
  failures: 0,
  unknownEvents: {},
});
export const newMemoryStatus = (): MemoryStatus => ({ state: "unknown", failures: 0, checkAt: 0 });

/** The outcome of a connection test. An engine that answered has a `format`. */
export type Probe = ({ ok: true; version: string } | { ok: false; problem: ServerProblem; detail: string }) & {
  format?: string;
};
