import { diagnostics } from "../status/diagnostics";
import { countSessions } from "../store/core/sessions";
import { countOutbox } from "../store/delivery/outbox";
import { newestLogs } from "../store/log/logs";
import { readOverview } from "../store/status/overview";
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
