import { diagnostics } from "../log/diagnostics";
import type { Overview } from "../log/verdict";
import { useApp } from "./app";

export function useCopyDiagnostics(overview: Overview): () => Promise<void> {
  const { db, version } = useApp();
  return async () => {
    const [sessions, outbox, logs] = await Promise.all([
      db.sessions.count(),
      db.outbox.count(),
      db.logs.reverse().limit(50).toArray(),
    ]);
    await navigator.clipboard.writeText(
      diagnostics(overview, { version, browser: navigator.userAgent, sessions, outbox }, logs),
    );
  };
}
