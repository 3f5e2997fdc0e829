import { diagnostics } from "../core/diagnostics";
import type { Overview } from "../core/problems";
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
