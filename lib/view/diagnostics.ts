import { diagnostics } from "../log/diagnostics";
import type { Overview } from "../log/verdict";
import { newestLogs } from "../store/logs";
import { countOutbox } from "../store/outbox";
import { countSessions } from "../store/sessions";
import { useApp } from "./app";

export function useCopyDiagnostics(overview: Overview): () => Promise<void> {
  const { db, version } = useApp();
  return async () => {
    const [sessions, outbox, logs] = await Promise.all([countSessions(db), countOutbox(db), newestLogs(db, 50)]);
    await navigator.clipboard.writeText(
      diagnostics(overview, { version, browser: navigator.userAgent, sessions, outbox }, logs),
    );
  };
}
