import type { LogRow } from "../core/log";
import { useLive } from "./live";

export const useNewestLogs = (): LogRow[] | undefined => useLive((db) => db.logs.reverse().limit(500).toArray());
