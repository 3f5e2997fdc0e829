// Distinguishes an interrupted restore or import from one that is still running in some tab.
import { useEffect, useState } from "preact/hooks";
import type { Database } from "../../lib/store/core/database";
import { getMeta } from "../../lib/store/core/meta";
import { useApp } from "../../lib/view/app";
import { useLive } from "../../lib/view/live";

/** A Web Lock, which the browser releases however the page that has it ends. */
const LOCK = "writing in bulk";

export const whileWriting = <T>(work: () => Promise<T>): Promise<T> =>
  navigator.locks.request(LOCK, { mode: "shared" }, work);

export interface Unfinished {
  restoreBegan?: number;
  files: string[];
}

async function readUnfinished(db: Database): Promise<Unfinished | undefined> {
  const [restoreBegan, files = []] = await Promise.all([getMeta(db, "restoreBegan"), getMeta(db, "importing")]);
  return restoreBegan || files.length > 0 ? { restoreBegan, files } : undefined;
}

export function useUnfinished(): Unfinished | undefined {
  const { db } = useApp();
  const begun = useLive(readUnfinished);
  const [left, setLeft] = useState<Unfinished>();
  useEffect(() => {
    setLeft(undefined);
    if (!begun) return;
    const stop = new AbortController();
    navigator.locks
      .request(LOCK, { signal: stop.signal }, () => readUnfinished(db))
      .then((found) => stop.signal.aborted || setLeft(found))
      .catch(() => {});
    return () => stop.abort();
  }, [db, begun]);
  return left;
}
