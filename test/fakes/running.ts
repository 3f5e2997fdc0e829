// The whole background on real timers, outside a browser.

import assert from "node:assert/strict";
import { onTestFinished } from "vitest";
import { MEMORY_SERVER } from "../../lib/destinations/registry.ts";
import { startService } from "../../lib/service/service.ts";
import { patchSettings } from "../../lib/settings/settings.ts";
import { connectEngines } from "../../lib/sources/registry.ts";
import { messageIdsOf } from "../../lib/store/core/message-ranges.ts";
import { storedMessages } from "../../lib/store/core/messages.ts";
import { changeConfig } from "../../lib/store/core/meta.ts";
import { until } from "../rig/process.ts";
import { createFakeEngine } from "./engine.ts";
import { createLocks } from "./locks.ts";
import { createFakeMemory } from "./memory.ts";
import { newDatabase } from "./stepped.ts";

const QUICK = { retryMs: 100, retryMaxMs: 200, settleMs: 50, catchUpMs: 300, extractionMs: 50 };

export async function running({
  engine = createFakeEngine(),
  memory = createFakeMemory(),
  db = newDatabase(),
  delays = {},
  engines = undefined,
  limit,
  permitted = true,
  listening = true,
  secrets = { memoryKey: "", passwords: {} },
  /** Overrides for the browser's APIs. */
  host: ownHost = {},
} = {}) {
  const stop = new AbortController();
  onTestFinished(async () => {
    stop.abort();
    // The background recovers from most of its own faults, so a test would not notice them otherwise.
    const faults = db.isOpen() ? await db.logs.filter(({ code }) => code === "internal.error").toArray() : [];
    assert.deepEqual(faults, []);
  });
  const storageProblems = [];
  const badges = [];
  const notes = [];
  await changeConfig(db, (config) => ({
    ...config,
    settings: patchSettings(config.settings, { delays: { ...QUICK, ...delays }, ...(engines && { engines }) }),
  }));
  const host = {
    db,
    relaxedDb: db,
    now: Date.now,
    elapsed: () => performance.now(),
    random: Math.random,
    hasHostPermission: async () => permitted,
    lock: createLocks(),
    keepAwake: (work) => work(),
    connectEngines: (access) => connectEngines({ ...access, limit, fetch: engine.fetch }),
    connectMemory: (access) => MEMORY_SERVER.connect({ ...access, fetch: memory.fetch }),
    readSecrets: async () => secrets,
    writeSecrets: async (next) => void (secrets = next),
    showBadge: async (badge) => void badges.push(badge),
    showNotifications: async (news, activeKeys) => void notes.push({ news, activeKeys }),
    showStorageProblem: (problem) => storageProblems.push(problem),
    ...ownHost,
  };
  const service = await startService(host, stop.signal);
  const status = () => db.engines.toCollection().first();
  if (listening) await until("the stream", async () => engine.listeners() > 0 && (await status())?.state === "ok");
  return {
    ...service,
    db,
    engine,
    memory,
    status,
    storageProblems,
    badges,
    secrets: () => secrets,
    notes,
    stop: () => stop.abort(),
    isRunning: () => !stop.signal.aborted,
    logs: (code) => db.logs.filter((row) => !code || row.code === code).toArray(),
    texts: async (id) =>
      (await storedMessages(db, id, await messageIdsOf(db, id))).map(({ parts }) =>
        parts.map(({ data }) => data.text ?? "").join(""),
      ),
  };
}
