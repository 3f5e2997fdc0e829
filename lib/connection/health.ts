// The stored health of engines and of the memory server.

import type { Outage } from "./failure";

/** "failing" means that the server is reachable, but responds with an error or too slowly. */
export type ServerProblem = Outage | "failing";

export interface Health<Problem = ServerProblem> {
  state: "unknown" | "ok" | "down";
  /** The number of consecutive failures. */
  failures: number;
  problem?: Problem;
  detail?: string;
  version?: string;
}

export const FAILURES_BEFORE_DOWN = 3;

/**
 * A healthy server counts as down only after repeated failures. A rejected key counts at once, because retrying cannot
 * fix it.
 */
export function afterFailure<P, H extends Health<P>>(health: H, problem: P, detail: string): H {
  const failures = health.failures + 1;
  const staysUp =
    health.state === "ok" && problem !== "auth" && problem !== "other-user" && failures < FAILURES_BEFORE_DOWN;
  return staysUp ? { ...health, failures } : { ...health, state: "down", failures, problem, detail };
}

export function afterSuccess<H extends Health<unknown>>(health: H, version: string): H {
  return { ...health, state: "ok", failures: 0, problem: undefined, detail: undefined, version };
}

export interface EngineStatus extends Health {
  url: string;
  /** The format of the source that last recognised the engine. */
  format?: string;
  /** The error from the last attempt to list the engine's sessions, if it failed. */
  unlisted?: string;
  /** The pairing token expires at `at`, and renewing it has failed. */
  lapsing?: { at: number; since: number };
  heardAt?: number;
  /** The newest `updated` time seen in the engine's session list. */
  listedThrough?: number;
  /** The number of events received of each unknown type. */
  unknownEvents: Record<string, number>;
}

/** An agent's service that answers at its default address, but is not in the settings. */
export interface UnpairedService {
  url: string;
  format: string;
}

export interface Advice {
  sentence: string;
  /** A command to run in a terminal. */
  command?: string;
  /** Alternative advice, for users to whom the first does not apply. */
  otherwise?: { sentence: string; command: string };
}

export type MemoryProblem = ServerProblem | "other-user";

export interface MemoryStatus extends Health<MemoryProblem> {
  /** When to check the server's health next. */
  checkAt: number;
  /** There is something to send, but another install has the lock. */
  awaitsTurn?: boolean;
}

export const newEngineStatus = (url: string): EngineStatus => ({
  url,
  state: "unknown",
  failures: 0,
  unknownEvents: {},
});
export const newMemoryStatus = (): MemoryStatus => ({ state: "unknown", failures: 0, checkAt: 0 });

/** The result of a connection test. An engine that answered has a `format`. */
export type ConnectionTestResult = (
  | { ok: true; version: string }
  | { ok: false; problem: ServerProblem; detail: string }
) & {
  format?: string;
};
