import { diagnostics } from "../../lib/status/diagnostics";
import { countSessions } from "../../lib/store/core/sessions";
import { countOutbox } from "../../lib/store/delivery/outbox";
import { newestLogs } from "../../lib/store/log/logs";
import { readOverview } from "../../lib/store/status/overview";
import { useApp } from "../../lib/view/app";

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
