import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { errorMessage } from "../../lib/connection/failure";
import { createRanking } from "../../lib/search/results";
import { type SearchProgress, searchAll } from "../../lib/search/searcher";
import type { Database } from "../../lib/store/core/database";
import { getSessions } from "../../lib/store/core/sessions";
import { useApp } from "../../lib/view/app";

export interface SearchState extends SearchProgress {
  text: string;
  limit: number;
  cancelled?: boolean;
  error?: string;
}

/** Cached so that going back shows exactly the same results. */
let lastFinished: SearchState | undefined;

async function hasDeletedSession(db: Database, { groups }: SearchState): Promise<boolean> {
  const ids = groups.map(({ sessionId }) => sessionId);
  return (await getSessions(db, ids)).length < ids.length;
}

/** `isReturn` means that the reader has navigated back to this search. */
export function useSearch(
  text: string,
  limit: number,
  isReturn: boolean,
): [SearchState | undefined, cancel: () => void] {
  const { db } = useApp();
  const kept = isReturn && lastFinished?.text === text && lastFinished.limit === limit ? lastFinished : undefined;
  const [state, setState] = useState<SearchState>();
  const begun: SearchState = { ...createRanking(limit).results(), text, limit, searched: 0 };
  const stop = useRef(() => {});
  useLayoutEffect(() => {
    if (!text.trim()) return;
    let wanted = true;
    async function run(): Promise<void> {
      if (kept && !(await hasDeletedSession(db, kept))) return wanted ? setState(kept) : undefined;
      for await (const progress of searchAll(db, text, limit, Date.now)) {
        if (!wanted) return;
        if (!progress) continue;
        const next = { ...progress, text, limit };
        if (progress.searched === 1) lastFinished = next;
        // When more results are requested, the current ones stay until the search has finished.
        setState((old) =>
          old?.text === text && old.limit < limit && progress.searched < 1
            ? { ...old, searched: progress.searched }
            : next,
        );
      }
    }
    run().catch((error: unknown) => wanted && setState({ ...begun, searched: 1, error: errorMessage(error) }));
    stop.current = () => void (wanted = false);
    return stop.current;
  }, [db, text, limit]);
  const current = state?.text === text ? state : begun;
  function cancel(): void {
    stop.current();
    setState({ ...current, cancelled: true });
  }
  return [text.trim() ? current : undefined, cancel];
}
