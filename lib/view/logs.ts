// The log in a page's memory, newest first. The first rows come at once and the rest follow in pages, so a long
// log opens as quickly as a short one, and a filter never waits for the disk.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { LogRow } from "../log/codes";
import { filterFromParams, filterToParams, type LogFilter, type LogLine, toLogLine } from "../log/filter";
import type { Settings } from "../settings/settings";
import type { Database } from "../store/core/database";
import { throttledLiveQuery } from "../store/core/live-query";
import { readConfig } from "../store/core/meta";
import { logsAbove, oldestLogId, pagesBelow, topLogs } from "../store/log/logs";
import { useApp } from "./app";
import { useLive } from "./live";
import { useWindowEvents } from "./window-events";

/** As many as the popup can show. Drawing more would hold up its verdict. */
const FIRST_ROWS = 16;
/** No row folds into one that is further from the top. */
const FOLD_REACH = 120;
const PAGE_IDS = 1500;
const PUBLISH_MS = 400;

export interface LogFeed {
  lines: LogLine[];
  /** False while older rows are still being read. */
  whole: boolean;
  /** Rows that have come while the feed is held. */
  waiting: number;
}

/** Equal for a row and the row that it was folded into. */
const identityOf = ({ code, sessionId, firstTime, fold, message }: LogRow): string =>
  `${firstTime} ${code} ${sessionId} ${fold ?? message}`;

function withNewer(lines: LogLine[], newer: LogLine[]): LogLine[] {
  const seen = new Set<string>();
  const reach = newer.length + FOLD_REACH;
  const all = newer.concat(lines);
  return all
    .slice(0, reach)
    .filter((line) => seen.size < seen.add(identityOf(line)).size)
    .concat(all.slice(reach));
}

function followLog(
  db: Database,
  publish: (feed: LogFeed) => void,
  fail: (error: unknown) => void,
): { hold(held: boolean): void; stop(): void } {
  let lines: LogLine[] = [];
  let newer: LogLine[] = [];
  let newestId: number | undefined;
  let oldestId = 0;
  let whole = false;
  let held = false;
  let stopped = false;

  function tell(): void {
    if (!held && newer.length > 0) [lines, newer] = [withNewer(lines, newer), []];
    if ((lines.at(-1)?.id ?? oldestId) < oldestId && (!held || oldestId > (newestId ?? 0)))
      lines = lines.filter((line) => line.id >= oldestId);
    publish({ lines, whole, waiting: newer.length });
  }

  async function readOlder(below: number): Promise<void> {
    let pages: LogLine[][] = [];
    let toldAt = Number.NEGATIVE_INFINITY;
    for await (const rows of pagesBelow(db, below, PAGE_IDS)) {
      if (whole || stopped) return;
      whole = rows.length === 0;
      pages.push(rows.map(toLogLine));
      if (!whole && performance.now() - toldAt < PUBLISH_MS) continue;
      [lines, pages, toldAt] = [lines.concat(...pages), [], performance.now()];
      tell();
    }
  }

  const unfollow = throttledLiveQuery(
    async () => {
      const rows = newestId === undefined ? topLogs(db, FIRST_ROWS) : logsAbove(db, newestId);
      return Promise.all([rows, oldestLogId(db)]);
    },
    ([rows, oldest]) => {
      const first = newestId === undefined;
      const added = rows.filter((row) => newestId === undefined || row.id > newestId).map(toLogLine);
      newestId = added[0]?.id ?? newestId ?? 0;
      oldestId = oldest ?? newestId + 1;
      if (first) lines = added;
      else newer = withNewer(newer, added).filter((line) => line.id >= oldestId);
      whole ||= first && added.at(-1)?.id === oldest;
      tell();
      // After the first rows have been painted.
      if (first) setTimeout(() => void readOlder(added.at(-1)?.id ?? 0).catch(fail), 100);
    },
    fail,
  );

  return {
    hold(now) {
      held = now;
      if (!held && newer.length > 0) tell();
    },
    stop() {
      stopped = true;
      unfollow();
    },
  };
}

/** While `held`, new rows wait. */
export function useLogFeed(held: boolean): LogFeed | undefined {
  const { db } = useApp();
  const [feed, setFeed] = useState<LogFeed>();
  const [error, setError] = useState<unknown>();
  const follower = useRef<ReturnType<typeof followLog>>(null);
  useLayoutEffect(() => {
    follower.current = followLog(db, setFeed, setError);
    return follower.current.stop;
  }, [db]);
  useLayoutEffect(() => follower.current?.hold(held), [held]);
  if (error) throw error;
  return feed;
}

export type FilterState = [LogFilter, (filter: LogFilter) => void];

/** The popup's filter, which outlives it. */
export function useRememberedFilter(): FilterState {
  const [filter, setFilter] = useState(() => filterFromParams(localStorage.getItem("log-filter") ?? ""));
  return [
    filter,
    (next) => {
      setFilter(next);
      localStorage.setItem("log-filter", filterToParams(next));
    },
  ];
}

export const useSavedFilters = (): Settings["savedFilters"] | undefined =>
  useLive(async (db) => (await readConfig(db)).settings.savedFilters);

export const logsLink = (filter: LogFilter): string => `#/logs?${filterToParams(filter)}`.replace(/\?$/, "");

/** The full-size view's filter, which lives in its address. */
export function useAddressedFilter(): FilterState {
  const read = (): LogFilter => filterFromParams(location.hash.replace(/^[^?]*\??/, ""));
  const [filter, setFilter] = useState(read);
  useWindowEvents(["hashchange"], () => setFilter(read()));
  return [
    filter,
    (next) => {
      setFilter(next);
      // Back undoes a zoom of the histogram, but not each letter typed.
      history[next.range === filter.range ? "replaceState" : "pushState"](null, "", logsLink(next));
    },
  ];
}
