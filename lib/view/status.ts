import type { Standing } from "../alignment/explain-state";
import type { Overview } from "../log/verdict";
import { getMeta, type HistoryJob, type VerifyJob } from "../store/meta";
import { readOldestPending, readOverview, readStanding } from "../store/overview";
import { allSessions } from "../store/sessions";
import type { SessionId } from "../transcript/ids";
import { useApp } from "./app";
import { useLive } from "./live";

export function useOverview(): Overview | undefined {
  const storageProblem = useApp().storageProblem.value;
  const [overview, oldestPending] = useLive((db) => Promise.all([readOverview(db), readOldestPending(db)])) ?? [];
  return overview && { ...overview, oldestPending, storageProblem };
}

/** Null if the session is not recorded. */
export const useStanding = (id: SessionId): Standing | null | undefined =>
  useLive(async (db) => (await readStanding(db, id)) ?? null, [id]);

export const useHistoryJob = (): HistoryJob | undefined => useLive((db) => getMeta(db, "history"));
export const useVerifyJob = (): VerifyJob | undefined => useLive((db) => getMeta(db, "verify"));

export interface ProjectCounts {
  directory: string;
  sessions: number;
  pending: number;
  bytes: number;
}

export function useProjects(): ProjectCounts[] | undefined {
  return useLive(async (db) => {
    const projects = new Map<string, ProjectCounts>();
    for (const { directory, counts } of await allSessions(db)) {
      const { sessions = 0, pending = 0, bytes = 0 } = projects.get(directory) ?? {};
      projects.set(directory, {
        directory,
        sessions: sessions + 1,
        pending: pending + counts.pending,
        bytes: bytes + counts.bytes,
      });
    }
    return [...projects.values()].sort((a, b) => a.directory.localeCompare(b.directory));
  });
}

export type { HistoryJob };
