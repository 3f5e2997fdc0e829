import { MEMORY_SERVER } from "../destinations/registry";
import { SOURCES } from "../sources/registry";
import { factsOf, LEVELS, type Level, LOG_CODES, LOG_SOURCES, type LogRow, type LogSource } from "./codes";
import { hasTerms, type Key, matcherOf, oneOf, parseMoment, parseQuery, timeKeys, toComparable } from "./filter-syntax";

export interface LogFilter {
  text: string;
  alignment: boolean;
  errors: boolean;
  levels: Level[];
  sources: LogSource[];
  session: string;
  /** An age such as `15m`, two times such as `1700000000000-1700000060000`, or "". */
  range: string;
}

/** A row with the text that words are looked for in. */
export interface LogLine extends LogRow {
  comparable: string;
}

export const NO_FILTER: LogFilter = {
  text: "",
  alignment: false,
  errors: false,
  levels: ["info", "warn", "error"],
  sources: [...LOG_SOURCES],
  session: "",
  range: "",
};

export function toLine(row: LogRow): LogLine {
  const words = [row.message, row.code, row.source, row.sessionId, row.messageId, ...Object.values(row.details ?? {})];
  return { ...row, comparable: toComparable(words.join("\n")) };
}

export const isProblem = ({ level }: LogRow): boolean => level === "error" || level === "warn";
export const isAlignment = ({ code }: LogRow): boolean => factsOf(code).alignment === true;

/** The filter as it stands in an address. What is at its default is left out. */
export function filterToParams(filter: LogFilter): string {
  const changed = Object.entries(filter).filter(
    ([key, value]) => String(value) !== String(Reflect.get(NO_FILTER, key)),
  );
  return String(new URLSearchParams(changed.map(([key, value]) => [key === "text" ? "q" : key, String(value)])));
}

export function filterFromParams(query: string): LogFilter {
  const params = new URLSearchParams(query);
  const chosen = <W extends string>(name: string, all: readonly W[], usual: W[]): W[] =>
    params.has(name) ? all.filter((word) => params.get(name)?.split(",").includes(word)) : usual;
  return {
    text: params.get("q") ?? "",
    alignment: params.get("alignment") === "true",
    errors: params.get("errors") === "true",
    levels: chosen("levels", LEVELS, NO_FILTER.levels),
    sources: chosen("sources", LOG_SOURCES, NO_FILTER.sources),
    session: params.get("session") ?? "",
    range: params.get("range") ?? "",
  };
}

export function boundsOf(range: string, now: number): [from: number, to: number] {
  const [, from, to] = range.match(/^(\d{1,15})-(\d{1,15})$/) ?? [];
  return from ? [Number(from), Number(to)] : [parseMoment(range, now) ?? 0, Number.POSITIVE_INFINITY];
}

function keysFor(titles: ReadonlyMap<string, string>, now: number): Record<string, Key<LogRow>> {
  return {
    level: oneOf(LEVELS, (row, level) => row.level === level),
    source: oneOf(LOG_SOURCES, (row, source) => row.source === source),
    session: {
      takes: "part of a session's id or title",
      test(value) {
        const part = MEMORY_SERVER.idInName(
          value,
          SOURCES.map((source) => source.shortName),
        );
        const titled = new Set(
          [...titles].filter(([, title]) => toComparable(title).includes(value)).map(([id]) => id),
        );
        return ({ sessionId }) =>
          sessionId !== undefined && (titled.has(sessionId) || sessionId.toLowerCase().includes(part));
      },
    },
    code: {
      takes: "a log code, or part of one, such as delivery.failed",
      test(value) {
        const codes = new Set(Object.keys(LOG_CODES).filter((code) => code.includes(value)));
        return codes.size > 0 ? ({ code }) => codes.has(code) : undefined;
      },
    },
    ...timeKeys((row) => row.time, now),
  };
}

export interface FilteredLog {
  lines: LogLine[];
  /** What each toggle would show under the other filters. */
  alignment: number;
  errors: number;
  hints: string[];
  matcher?: RegExp;
}

export function filterLog(
  all: readonly LogLine[],
  filter: LogFilter,
  titles: ReadonlyMap<string, string>,
  now: number,
): FilteredLog {
  const { terms, passes, keys, hints } = parseQuery(filter.text, keysFor(titles, now));
  const [from, to] = boundsOf(filter.range, now);
  // Asking for debug rows by name shows them, though the menu hides them by default.
  const named = (keys.has("level") || keys.has("code")) && String(filter.levels) === String(NO_FILTER.levels);
  const result: FilteredLog = { lines: [], alignment: 0, errors: 0, hints, matcher: matcherOf(terms) };
  for (const line of all) {
    if (line.time < from || line.time >= to || (filter.session && line.sessionId !== filter.session)) continue;
    if (!(named || filter.levels.includes(line.level)) || !filter.sources.includes(line.source)) continue;
    if (!passes(line) || !hasTerms(line.comparable, terms)) continue;
    const aligning = isAlignment(line);
    const failing = isProblem(line);
    result.alignment += Number(aligning);
    result.errors += Number(failing);
    if (filter.alignment || filter.errors ? (filter.alignment && aligning) || (filter.errors && failing) : true)
      result.lines.push(line);
  }
  return result;
}

export interface Bucket {
  from: number;
  to: number;
  rows: number;
  problems: number;
}

const STEPS_S = [1, 5, 15, 60, 300, 900, 3600, 21_600, 86_400];

/** At most about `most` buckets of a round length, from the oldest line to the newest. */
export function histogram(lines: readonly LogRow[], most: number): Bucket[] {
  if (lines.length === 0) return [];
  const first = lines.reduce((min, line) => Math.min(min, line.time), Number.POSITIVE_INFINITY);
  const last = lines.reduce((max, line) => Math.max(max, line.time), 0);
  const least = (last - first) / most / 1000;
  const step = 1000 * (STEPS_S.find((seconds) => seconds >= least) ?? Math.ceil(least / 86_400) * 86_400);
  const start = Math.floor(first / step) * step;
  const buckets = Array.from({ length: Math.floor((last - start) / step) + 1 }, (_, i) => ({
    from: start + i * step,
    to: start + (i + 1) * step,
    rows: 0,
    problems: 0,
  }));
  for (const line of lines) {
    const bucket = buckets[Math.floor((line.time - start) / step)];
    if (!bucket) continue;
    bucket.rows++;
    bucket.problems += Number(isProblem(line));
  }
  return buckets;
}
