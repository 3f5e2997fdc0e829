import type { DeliveryStatus, UnflushedSession } from "../delivery/model/explain-state";
import type { HistoryJob } from "../recording/model/history";
import type { Overview } from "../status/overview";
import { getMeta, readConfig } from "../store/core/meta";
import { tombstoneIds } from "../store/core/tombstones";
import {
  isFlushing,
  readDeliveryStatus,
  readOldestPending,
  readOverview,
  readUnflushed,
} from "../store/status/overview";
import type { SessionId } from "../transcript/ids";
import { useApp } from "./app";
import { useLive } from "./live";

export function useOverview(): Overview | undefined {
  const storageProblem = useApp().storageProblem.value;
  const [overview, oldestPending] = useLive((db) => Promise.all([readOverview(db), readOldestPending(db)])) ?? [];
  return overview && { ...overview, oldestPending, storageProblem };
}

/** Null if the session is not recorded. */
export const useDeliveryStatus = (id: SessionId): DeliveryStatus | null | undefined =>
  useLive(async (db) => (await readDeliveryStatus(db, id)) ?? null, [id]);

export const useUnflushed = (only?: SessionId): UnflushedSession[] | undefined =>
  useLive((db) => readUnflushed(db, only), [only]);

export const useIsFlushing = (only?: SessionId): boolean | undefined => useLive((db) => isFlushing(db, only), [only]);

export const useIsConnected = (): boolean | undefined => useLive(async (db) => !!(await readConfig(db)).connection);

export const useHistoryJob = (): HistoryJob | undefined => useLive((db) => getMeta(db, "history"));

export const useTombstoneCount = (): number | undefined => useLive(async (db) => (await tombstoneIds(db)).length);

export type { HistoryJob };
