import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { errorMessage } from "../../lib/connection/failure";
import { noResults, type SearchProgress, searchAll } from "../../lib/search/searcher";
import type { Database } from "../../lib/store/core/database";
import { getSessions } from "../../lib/store/core/sessions";
import { useApp } from "../../lib/view/app";

export interface SearchState extends SearchProgress {
  /** The query that the results belong to. While the user types, it can be an earlier one. */
  text: string;
  limit: number;
  cancelled?: boolean;
  error?: string;
}

/** Cached so that going back shows exactly the same results. */
let lastFinished: SearchState | undefined;

async function hasDeletedSession(db: Database, { groups }: SearchState): Promise<boolean> {
  const ids = [...new Set(groups.flatMap(({ sessionId, hits }) => [sessionId, ...hits.map((hit) => hit.sessionId)]))];
  return (await getSessions(db, ids)).length < ids.length;
}

/** A rare name with a common part, so that the search is short but has results. */
const WARM_UP_QUERY = "keptlogReadme";
const WARM_UP_LIMIT = 5;

/**
 * A page's first search loads the dictionaries and compiles the code. This does that before the user has typed. It stops
 * at the first report, since a search is long while the index is being built.
 */
async function warmUp(db: Database, isWanted: () => boolean): Promise<void> {
  for await (const progress of searchAll(db, WARM_UP_QUERY, WARM_UP_LIMIT, Date.now))
    if (progress || !isWanted()) return;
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
  const begun: SearchState = { ...noResults(), text, limit };
  const stop = useRef(() => {});
  useLayoutEffect(() => {
    let wanted = true;
    stop.current = () => void (wanted = false);
    if (!text.trim()) {
      setState(undefined);
      // A failure is reported by the user's own search.
      if (!lastFinished) warmUp(db, () => wanted).catch(() => {});
      return stop.current;
    }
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
    return stop.current;
  }, [db, text, limit]);
  // The previous results stay until the next arrive, so that the page does not flash at each letter.
  const current =
    state?.text === text ? state : { ...(state ?? begun), searched: 0, cancelled: false, error: undefined };
  function cancel(): void {
    stop.current();
    setState({ ...(state?.text === text ? state : begun), cancelled: true });
  }
  return [text.trim() ? current : undefined, cancel];
}
