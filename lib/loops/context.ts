import type { LogEntry } from "../log/codes";
import type { Database } from "../store/database";

/** What every loop of the background takes from outside, so that a test can step it. */
export interface Context {
  db: Database;
  now: () => number;
  /** Milliseconds that have surely passed, from no fixed start. Unlike `now`, it is never set. */
  elapsed: () => number;
  random: () => number;
  log: (entries: LogEntry | LogEntry[]) => void;
  /** Whether the browser lets us reach an address. */
  permitted: (url: string) => Promise<boolean>;
  /** Keeps the background alive until the work ends. */
  awake: <T>(work: () => Promise<T>) => Promise<T>;
}
