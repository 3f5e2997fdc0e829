import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { errorMessage, isDiskFull, isStorageError } from "../connection/failure";
import { STORAGE_FAILS } from "../status/memory-advice";
import type { Database } from "../store/core/database";
import { throttledLiveQuery } from "../store/core/live-query";
import { openAgainWhenUsed } from "../store/open";
import { useApp } from "./app";

function explained(db: Database, error: unknown): unknown {
  if (!isStorageError(error)) return error;
  openAgainWhenUsed(db);
  return isDiskFull(error) ? error : new Error(`${STORAGE_FAILS} The browser says: ${errorMessage(error)}`);
}

/**
 * The live result of a database query. Undefined until the first result for these `inputs`. A failure is thrown to the
 * page's error boundary.
 */
export function useLive<T>(query: (db: Database) => Promise<T>, inputs: readonly unknown[] = []): T | undefined {
  const { db } = useApp();
  const key = JSON.stringify(inputs);
  const [answer, setAnswer] = useState<{ key: string; value?: T; error?: unknown }>();
  useLayoutEffect(
    () =>
      throttledLiveQuery(
        () => query(db),
        (value) => setAnswer({ key, value }),
        (error) => setAnswer({ key, error: explained(db, error) }),
      ),
    [db, key],
  );
  if (answer?.error) throw answer.error;
  return answer?.key === key ? answer.value : undefined;
}

/** The last defined value, so that a view does not go blank while the next one loads. */
export function useLast<T>(value: T | undefined): T | undefined {
  const last = useRef(value);
  last.current = value ?? last.current;
  return last.current;
}

/** The current time, updated periodically. */
export function useNow(everyMs = 15_000): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}
