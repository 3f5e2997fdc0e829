// Loads the log into a page's memory, newest first. The first rows arrive at once and the rest in pages, so a long log
// opens as quickly as a short one, and filtering never waits for the disk.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { LogRow } from "../../lib/log/codes";
import { filterFromParams, filterToParams, type LogFilter, type LogLine, toLogLine } from "../../lib/log/filter";
import type { Settings } from "../../lib/settings/settings";
import type { Database } from "../../lib/store/core/database";
import { throttledLiveQuery } from "../../lib/store/core/live-query";
import { readConfig } from "../../lib/store/core/meta";
import { logsAbove, oldestLogId, pagesBelow, topLogs } from "../../lib/store/log/logs";
import { useApp } from "../../lib/view/app";
import { useLive } from "../../lib/view/live";
import { useWindowEvents } from "../../lib/view/window-events";

/** As many as the popup can show. Rendering more would delay its first paint. */
const FIRST_ROWS = 16;
/** A repeated entry is never merged into a row that is further from the top than this. */
const MERGE_REACH = 120;
const PAGE_IDS = 1500;
const PUBLISH_MS = 400;

export interface LogFeed {
  lines: LogLine[];
  /** False while older rows are still being read. */
  isComplete: boolean;
  /** The number of rows that have arrived while the feed is paused. */
  waiting: number;
}

/** Equal for a row and the row that replaced it when a repeat was merged. */
const identityOf = ({ code, sessionId, firstTime, fold, message }: LogRow): string =>
  `${firstTime} ${code} ${sessionId} ${fold ?? message}`;

function withNewer(lines: LogLine[], newer: LogLine[]): LogLine[] {
  const seen = new Set<string>();
  const reach = newer.length + MERGE_REACH;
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
): { setPaused(isPaused: boolean): void; stop(): void } {
  let lines: LogLine[] = [];
  let newer: LogLine[] = [];
  let newestId: number | undefined;
  let oldestId = 0;
  let isComplete = false;
  let isPaused = false;
  let stopped = false;

  function publishFeed(): void {
    if (!isPaused && newer.length > 0) [lines, newer] = [withNewer(lines, newer), []];
    if ((lines.at(-1)?.id ?? oldestId) < oldestId && (!isPaused || oldestId > (newestId ?? 0)))
      lines = lines.filter((line) => line.id >= oldestId);
    publish({ lines, isComplete, waiting: newer.length });
  }

  async function readOlder(below: number): Promise<void> {
    let pages: LogLine[][] = [];
    let publishedAt = Number.NEGATIVE_INFINITY;
    for await (const rows of pagesBelow(db, below, PAGE_IDS)) {
      if (isComplete || stopped) return;
      isComplete = rows.length === 0;
      pages.push(rows.map(toLogLine));
      if (!isComplete && performance.now() - publishedAt < PUBLISH_MS) continue;
      [lines, pages, publishedAt] = [lines.concat(...pages), [], performance.now()];
      publishFeed();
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
      isComplete ||= first && added.at(-1)?.id === oldest;
      publishFeed();
      // Wait until the first rows have been painted.
      if (first) setTimeout(() => void readOlder(added.at(-1)?.id ?? 0).catch(fail), 100);
    },
    fail,
  );

  return {
    setPaused(now) {
      isPaused = now;
      if (!isPaused && newer.length > 0) publishFeed();
    },
    stop() {
      stopped = true;
      unfollow();
    },
  };
}

/** While the feed is paused, new rows are counted but not shown. */
export function useLogFeed(isPaused: boolean): LogFeed | undefined {
  const { db } = useApp();
  const [feed, setFeed] = useState<LogFeed>();
  const [error, setError] = useState<unknown>();
  const follower = useRef<ReturnType<typeof followLog>>(null);
  useLayoutEffect(() => {
    follower.current = followLog(db, setFeed, setError);
    return follower.current.stop;
  }, [db]);
  useLayoutEffect(() => follower.current?.setPaused(isPaused), [isPaused]);
  if (error) throw error;
  return feed;
}

export type FilterState = [LogFilter, (filter: LogFilter) => void];

/** The popup's filter, which is remembered after the popup closes. */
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

/** The log page's filter, which is kept in its URL. */
export function useUrlFilter(): FilterState {
  const read = (): LogFilter => filterFromParams(location.hash.replace(/^[^?]*\??/, ""));
  const [filter, setFilter] = useState(read);
  useWindowEvents(["hashchange"], () => setFilter(read()));
  return [
    filter,
    (next) => {
      setFilter(next);
      // The Back button undoes a zoom of the histogram, but not each typed letter.
      history[next.range === filter.range ? "replaceState" : "pushState"](null, "", logsLink(next));
    },
  ];
}
