import type { LogEntry } from "../log/codes";
import type { Database } from "../store/core/database";

/**
 * The dependencies of every background job. They are passed in, so that a test can control time and run a job step by
 * step.
 */
export interface JobContext {
  db: Database;
  now: () => number;
  /** A monotonic clock in milliseconds. Unlike `now`, it is not affected when the system clock is changed. */
  elapsed: () => number;
  random: () => number;
  log: (entries: LogEntry | LogEntry[]) => void;
  /** Whether the browser has granted permission to reach an address. */
  hasHostPermission: (url: string) => Promise<boolean>;
  /** Stops the browser from suspending the background until the work ends. */
  keepAwake: <T>(work: () => Promise<T>) => Promise<T>;
}
