import { proxy, type Remote, wrap } from "comlink";
import { useEffect, useMemo, useState } from "preact/hooks";
import { describe } from "../connection/failure";
import type { Hit, SearchProgress } from "../search/searcher";
import type { Position, SessionId } from "../transcript/ids";
import type { UsageRow } from "../transcript/usage";
import type { WorkerApi } from "../worker/api";
import { useApp } from "./app";

/** A worker that starts when it is first needed, and ends, with all that it holds, when the component does. */
function useWorker(): { get(): Remote<WorkerApi>; stop(): void } {
  const { startWorker } = useApp();
  const worker = useMemo(() => {
    let running: { thread: Worker; api: Remote<WorkerApi> } | undefined;
    return {
      get() {
        const thread = running?.thread ?? startWorker();
        running ??= { thread, api: wrap(thread) };
        return running.api;
      },
      stop() {
        running?.thread.terminate();
        running = undefined;
      },
    };
  }, [startWorker]);
  useEffect(() => worker.stop, [worker]);
  return worker;
}

export interface SearchState extends SearchProgress {
  cancelled?: boolean;
  error?: string;
}

export function useSearch(text: string, limit: number): [SearchState | undefined, cancel: () => void] {
  const worker = useWorker();
  const [state, setState] = useState<SearchState & { text: string }>();
  useEffect(() => {
    const api = worker.get();
    if (!text.trim()) return;
    let wanted = true;
    let hits: Hit[] = [];
    const report = (progress: SearchProgress): void => {
      hits = [...hits, ...progress.hits];
      // When more are asked for, those on show stay until they have been caught up with.
      if (wanted)
        setState((old) => ({
          ...progress,
          text,
          hits: old?.text === text && old.hits.length > hits.length && progress.searched < 1 ? old.hits : hits,
        }));
    };
    api
      .search(text, limit, proxy(report))
      .catch(
        (error: unknown) => wanted && setState({ text, hits, total: hits.length, searched: 1, error: describe(error) }),
      );
    return () => {
      wanted = false;
    };
  }, [worker, text, limit]);
  const current = state?.text === text ? state : text.trim() ? { text, hits: [], total: 0, searched: 0 } : undefined;
  return [
    current,
    () =>
      void worker
        .get()
        .cancel()
        .then(() => setState((old) => current && { ...(old?.text === text ? old : current), cancelled: true })),
  ];
}

/** The messages of a session that match. Looked for again when `revision` changes. */
export function useFind(sessionId: SessionId, text: string, revision: unknown): Position[] | undefined {
  const worker = useWorker();
  const [found, setFound] = useState<{ text: string; places: Position[] }>();
  useEffect(() => {
    let wanted = true;
    if (text.trim())
      worker
        .get()
        .find(sessionId, text)
        .then((places) => wanted && setFound({ text, places }), console.error);
    return () => {
      wanted = false;
    };
  }, [worker, sessionId, text, revision]);
  return found?.text === text ? found.places : undefined;
}

export function useUsage(): UsageRow[] | undefined {
  const worker = useWorker();
  const [answer, setAnswer] = useState<{ rows?: UsageRow[]; error?: unknown }>();
  useEffect(
    () =>
      void worker
        .get()
        .usage()
        .then(
          (rows) => setAnswer({ rows }),
          (error: unknown) => setAnswer({ error }),
        ),
    [worker],
  );
  if (answer?.error) throw answer.error;
  return answer?.rows;
}
