import type { DeliveryContext } from "../delivery/context";
import type { LogEntry } from "../log/codes";
import { NEVER } from "../loops/loop";
import type { Masker } from "../privacy/mask";
import { writeLogs } from "../store/logs";
import { readConfig } from "../store/meta";

/** While the disk refuses them, this many entries wait in memory. */
const MOST_WAITING = 2000;
const MESSAGE_LENGTH = 1000;
/** Masking comes before the final cut, which could otherwise leave half a secret that no rule knows. */
const MASKED_LENGTH = 50_000;

function masked(entry: LogEntry, masker: Masker): LogEntry {
  const clean = (text: string): string => masker.text(text.slice(0, MASKED_LENGTH)).slice(0, MESSAGE_LENGTH);
  const details = Object.entries(entry.details ?? {}).map(([key, value]) => [
    key,
    typeof value === "string" ? clean(value) : masker.value(value),
  ]);
  return { ...entry, message: clean(entry.message), details: entry.details && Object.fromEntries(details) };
}

export interface Logger {
  add(entries: LogEntry[]): void;
  write(): Promise<number>;
}

export function createLogger({ db, now, masker }: Pick<DeliveryContext, "db" | "now" | "masker">): Logger {
  let waiting: (LogEntry & { time: number })[] = [];
  return {
    add(entries) {
      for (const entry of entries) waiting.push({ ...entry, time: now() });
      if (waiting.length > 2 * MOST_WAITING) waiting = waiting.slice(-MOST_WAITING);
    },
    async write() {
      if (waiting.length === 0) return NEVER;
      const entries = new Set(waiting);
      const [mask, { settings }] = await Promise.all([masker(), readConfig(db)]);
      await writeLogs(
        db,
        [...entries].map((entry) => ({ ...masked(entry, mask), time: entry.time })),
        settings.logLimit,
      );
      waiting = waiting.filter((entry) => !entries.has(entry));
      return NEVER;
    },
  };
}
