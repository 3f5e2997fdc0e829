import { diagnostics } from "../log/diagnostics";
import { newestLogs } from "../store/logs";
import { countOutbox } from "../store/outbox";
import { readOverview } from "../store/overview";
import { countSessions } from "../store/sessions";
import { useApp } from "./app";

export function useDiagnostics(): () => Promise<string> {
  const { db, version, storageProblem } = useApp();
  return async () => {
    const [overview, sessions, outbox, logs] = await Promise.all([
      readOverview(db),
      countSessions(db),
      countOutbox(db),
      newestLogs(db, 100),
    ]);
    const around = { version, browser: navigator.userAgent, sessions, outbox };
    return diagnostics({ ...overview, storageProblem: storageProblem.value }, around, logs);
  };
}
