import { MEMORY_SERVER } from "../destinations/registry";
import { oneOf, parseMoment, timeKeys } from "../query/keys";
import { type FilterKey, hasLiteral, matcherOf, parseQuery, QUOTES, type Term, toComparable } from "../query/syntax";
import { AGENTS } from "../sources/agents";
import { fullName, type SessionName, type SessionNames } from "../transcript/session-names";
import { batchOf } from "./batch";
import { LEVELS, type Level, LOG_CODES, LOG_SOURCES, type LogRow, type LogSource, logCodeInfo } from "./codes";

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

/** A log row with the normalised text that filters search. */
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

export function toLogLine(row: LogRow): LogLine {
  const words = [row.message, row.code, row.source, row.sessionId, row.messageId, ...Object.values(row.details ?? {})];
  return { ...row, comparable: toComparable(words.join("\n")) };
}

export const isProblem = ({ level }: LogRow): boolean => level === "error" || level === "warn";
export const isAlignment = ({ code }: LogRow): boolean => logCodeInfo(code).alignment === true;

/** Encodes the filter as a URL query. Fields that have their default value are omitted. */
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

const MAX_SUGGESTED_TITLE = 200;

/** The ids of the sessions that are `wanted`, and of their subagents. */
function sessionsWhere(
  names: SessionNames,
  wanted: (session: SessionName["ancestry"][number]) => boolean,
): Set<string> {
  return new Set([...names].flatMap(([id, { ancestry: line }]) => (line.some(wanted) ? id : [])));
}

function sessionKey(names: SessionNames): FilterKey<LogRow> {
  const idPart = (value: string): string =>
    MEMORY_SERVER.idInName(
      value,
      AGENTS.map((source) => source.shortName),
    );
  function named(value: string): Set<string> {
    const part = idPart(value);
    return sessionsWhere(
      names,
      ({ id, title }) => toComparable(title).includes(value) || id.toLowerCase().includes(part),
    );
  }
  return {
    takes: "part of a session's id or title",
    isText: true,
    test(value) {
      const [ids, part] = [named(value), idPart(value)];
      return ({ sessionId }) =>
        sessionId !== undefined && (ids.has(sessionId) || sessionId.toLowerCase().includes(part));
    },
    whyNoMatch: (value) =>
      named(value).size > 0 ? undefined : `No recorded session has “${value}” in its title or id.`,
    values() {
      // A title that contains a quotation mark cannot be quoted, so the id is suggested instead.
      const offers = [...names].map(([id, name]) => {
        const title = name.subagent ?? name.title;
        return { value: QUOTES.test(title) || title.length > MAX_SUGGESTED_TITLE ? id : title, label: fullName(name) };
      });
      return [...new Map(offers.map((offer) => [offer.value, offer])).values()];
    },
  };
}

export function logKeys(names: SessionNames, now: number): Record<string, FilterKey<LogRow>> {
  return {
    level: oneOf(LEVELS, (row, level) => row.level === level),
    source: oneOf(LOG_SOURCES, (row, source) => row.source === source),
    session: sessionKey(names),
    batch: { takes: "a batch's name, from an open row", test: (value) => (row) => !!batchOf(row)?.startsWith(value) },
    code: {
      values: () => Object.entries(LOG_CODES).map(([value, { level }]) => ({ value, note: level })),
      takes: "a log code, or part of one, such as delivery.failed",
      test(value) {
        const codes = new Set(Object.keys(LOG_CODES).filter((code) => code.includes(value)));
        return codes.size > 0 ? ({ code }) => codes.has(code) : undefined;
      },
    },
    ...timeKeys((row) => row.time, now),
  };
}

/** A word matches a row's text or its session's title. A negated word is checked only against the row's text. */
function wordTest({ text, negated }: Term, names: SessionNames): (line: LogLine) => boolean {
  if (negated) return ({ comparable }) => !comparable.includes(text);
  const titled = sessionsWhere(names, ({ title }) => toComparable(title).includes(text));
  return ({ comparable, sessionId = "" }) => comparable.includes(text) || titled.has(sessionId);
}

export interface FilteredLog {
  /**
   * Sorted by when they happened. For events found by catch-up, that differs from the order in which they were logged.
   */
  lines: LogLine[];
  /** How many rows each toggle would show under the other filters. */
  alignment: number;
  errors: number;
  hints: string[];
  matcher?: RegExp;
}

export function filterLog(all: readonly LogLine[], filter: LogFilter, names: SessionNames, now: number): FilteredLog {
  const query = parseQuery(filter.text, logKeys(names, now));
  const { terms, passes, keys, hints } = query;
  const words = terms.map((term) => wordTest(term, names));
  const chosen = filter.session && sessionsWhere(names, ({ id }) => id === filter.session).add(filter.session);
  const [from, to] = boundsOf(filter.range, now);
  // Filtering by `level:` or `code:` includes debug rows, which the menu hides by default.
  const named = (keys.has("level") || keys.has("code")) && String(filter.levels) === String(NO_FILTER.levels);
  const result: FilteredLog = { lines: [], alignment: 0, errors: 0, hints, matcher: matcherOf(query) };
  for (const line of all) {
    if (line.time < from || line.time >= to || (chosen && !chosen.has(line.sessionId ?? ""))) continue;
    if (!(named || filter.levels.includes(line.level)) || !filter.sources.includes(line.source)) continue;
    if (!passes(line) || !(words.every((test) => test(line)) || hasLiteral(line.comparable, query))) continue;
    const aligning = isAlignment(line);
    const failing = isProblem(line);
    result.alignment += Number(aligning);
    result.errors += Number(failing);
    if (filter.alignment || filter.errors ? (filter.alignment && aligning) || (filter.errors && failing) : true)
      result.lines.push(line);
  }
  result.lines.sort((a, b) => b.time - a.time);
  return result;
}
