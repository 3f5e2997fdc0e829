import type { DeliveryContext } from "../delivery/context";
import { withoutAnsi } from "../format/ansi";
import { NEVER } from "../jobs/loop";
import type { LogEntry, LogRow } from "../log/codes";
import type { Masker } from "../privacy/mask";
import { readConfig } from "../store/core/meta";
import { writeLogs } from "../store/log/logs";
import { canonicalJson, hash64 } from "../transcript/hash";
import { withoutPrivate } from "../transcript/tagged-spans";

/** While the database cannot be written, this many entries are kept in memory. */
const MAX_BUFFERED = 2000;
const MAX_MESSAGE_LENGTH = 1000;
/**
 * Text is masked before it is cut to its final length, because a cut could leave half a secret that no rule matches.
 */
const MAX_LENGTH_TO_MASK = 50_000;
const OUTPUT_LINES = 12;

type Timed = LogEntry & { time: number };

const endOf = (text: string): string =>
  text.trimEnd().slice(-MAX_MESSAGE_LENGTH).split("\n").slice(-OUTPUT_LINES).join("\n");

function masked({ output, ...entry }: Timed, masker: Masker): Timed {
  const clean = (text: string): string => masker.text(text.slice(0, MAX_LENGTH_TO_MASK)).slice(0, MAX_MESSAGE_LENGTH);
  const details = Object.entries(entry.details ?? {}).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, typeof value === "string" ? clean(value) : masker.value(value)]],
  );
  const ending = output && endOf(masker.text(output));
  if (ending) details.push(["output", ending.toWellFormed()]);
  return {
    ...entry,
    message: clean(entry.message),
    details: details.length > 0 ? Object.fromEntries(details) : undefined,
    // Hashes the full text, because two failures may differ only after the cut.
    fold: entry.fold ?? hash64(canonicalJson([entry.message, entry.details, output])),
  };
}

export interface Logger {
  add(entries: LogEntry[]): void;
  write(): Promise<number>;
}

export function createLogger({ db, now, masker }: Pick<DeliveryContext, "db" | "now" | "masker">): Logger {
  let waiting: Timed[] = [];
  return {
    add(entries) {
      for (const { time = NEVER, output, ...entry } of entries) {
        const shown = output && withoutAnsi(withoutPrivate(output).slice(-MAX_LENGTH_TO_MASK));
        waiting.push({ ...entry, output: shown, time: Math.min(time, now()) });
      }
      if (waiting.length > 2 * MAX_BUFFERED) waiting = waiting.slice(-MAX_BUFFERED);
    },
    async write() {
      if (waiting.length === 0) return NEVER;
      const entries = new Set(waiting);
      const [mask, { settings }] = await Promise.all([masker(), readConfig(db)]);
      await writeLogs(
        db,
        [...entries].map((entry) => masked(entry, mask)),
        settings.logLimit,
      );
      waiting = waiting.filter((entry) => !entries.has(entry));
      return NEVER;
    },
  };
}

export function maskLogRow(row: LogRow, masker: Masker): LogRow {
  const details = row.details && Object.entries(row.details).map(([key, value]) => [key, masker.value(value)]);
  return { ...row, message: masker.text(row.message), details: details && Object.fromEntries(details) };
}
