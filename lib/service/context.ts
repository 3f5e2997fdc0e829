// Builds the context that every job and command receives, from what the browser provides.

import type { DeliveryContext } from "../delivery/context";
import type { RecordingContext } from "../recording/context";
import { readWhole } from "../recording/read-session";
import { memoryKeyFor, passwordFor } from "../settings/secrets";
import { readConfig } from "../store/core/meta";
import type { Host } from "./host";
import { createMaskerSource } from "./masking";

export interface ServiceContext extends RecordingContext, DeliveryContext {
  /** Logs an unexpected error, or reports that storage is failing. */
  report: (error: unknown) => void;
}

export function createContext(
  host: Host,
  own: Pick<ServiceContext, "now" | "log" | "report">,
  signal: AbortSignal,
): ServiceContext {
  const { db } = host;
  const ctx: ServiceContext = {
    ...host,
    ...own,
    masker: createMaskerSource(host),
    readWhole: (id) => readWhole(ctx, id),
    async clientsOf(url) {
      const [{ settings }, secrets] = await Promise.all([readConfig(db), host.readSecrets()]);
      const address = settings.engines.find((engine) => engine.url === url);
      if (!address) return [];
      const timeoutMs = settings.delays.requestMs;
      return host.connectEngines({ ...address, password: passwordFor(secrets, url), timeoutMs, signal });
    },
    async destination(connection) {
      const secrets = await host.readSecrets();
      const config = await readConfig(db);
      // The user may just have entered the key of another server.
      const key = memoryKeyFor(secrets, connection.url, config);
      return host.connectMemory({ ...connection, key, timeoutMs: config.settings.delays.requestMs });
    },
  };
  return ctx;
}
