import { newMemoryStatus } from "../../connection/health";
import { diagnose } from "../../jobs/diagnose";
import { createMasker, patternProblem } from "../../privacy/mask";
import type { RecordingContext } from "../../recording/context";
import { listHistory, startHistory } from "../../recording/history";
import { parseAddress, serverKey } from "../../settings/address";
import { configAfterRestore, configDuringRestore } from "../../settings/after-restore";
import { isSameAddress, passwordFor, withPassword } from "../../settings/secrets";
import { patchSettings } from "../../settings/settings";
import { identifyEngine } from "../../sources/http/engine";
import { changeConfig, changeMeta, deleteMeta, readConfig } from "../../store/core/meta";
import { clearLogs } from "../../store/log/logs";
import { cancelBacklog } from "../../store/recording/backlog";
import { resetListingProgress } from "../../store/recording/engines";
import { changeSecrets } from "../change-secrets";
import { changeRules, saveSettings } from "../change-settings";
import type { Host } from "../host";
import { pair } from "../pairing";
import type { MemoryServerCommand } from "./memory-server";
import type { SessionCommand } from "./sessions";
import type { BackupCommands, Commands, MemoryEditCommands, RecallCommands } from "./types";

const TEST_MS = 10_000;

export function settingsCommands(
  ctx: RecordingContext,
  host: Host,
  apply: (restart: boolean) => Promise<void>,
  reconnect: () => void,
): Omit<
  Commands,
  SessionCommand | MemoryServerCommand | keyof MemoryEditCommands | keyof BackupCommands | keyof RecallCommands
> {
  const { db } = ctx;

  return {
    async wake() {
      reconnect();
      await changeMeta(db, "memory", (status = newMemoryStatus()) => ({ ...status, checkAt: 0 }));
    },
    async saveSettings(patch) {
      await saveSettings(ctx, patch);
      await apply(false);
    },
    async tryMasking(patterns, text) {
      const broken = patterns.find(patternProblem);
      if (broken) throw new Error(`“${broken}” ${patternProblem(broken)}.`);
      return createMasker(patterns).text(text);
    },
    async saveEngines(logins) {
      const engines = logins.map(({ url, username }) => ({ url: parseAddress(url), username: username.trim() }));
      const twice = engines.find(
        ({ url }, i) => engines.findIndex((other) => serverKey(other.url) === serverKey(url)) < i,
      );
      if (twice) throw new Error(`${twice.url} is in the list twice.`);
      const before = (await readConfig(db)).settings.engines;
      await changeConfig(db, (config) => ({ ...config, settings: patchSettings(config.settings, { engines }) }));
      // An engine whose address was only edited keeps its password, in case the edit was a mistake.
      const kept = [...engines.map(({ url }) => url), ...logins.map(({ savedUrl }) => savedUrl)];
      const removed = before.filter(({ url }) => !kept.some((other) => isSameAddress(url, other)));
      const passwords = [
        ...removed.map(({ url }) => ({ url, password: "" })),
        ...engines.map(({ url }, i) => ({ url, password: logins[i]?.password })),
      ];
      await changeSecrets(host, (stored) =>
        passwords.reduce(
          (secrets, { url, password }) => withPassword(secrets, url, password ?? passwordFor(secrets, url)),
          stored,
        ),
      );
      await apply(true);
    },
    async storedSecrets() {
      const [{ memoryKey, memoryKeyUrl, passwords }, { connection }] = await Promise.all([
        host.readSecrets(),
        readConfig(db),
      ]);
      return {
        memoryKeyUrl: memoryKey ? (memoryKeyUrl ?? connection?.url) : undefined,
        passwords: Object.keys(passwords).filter((url) => passwords[url]),
      };
    },
    async testEngine(login) {
      const url = parseAddress(login.url);
      const password = login.password ?? passwordFor(await host.readSecrets(), url);
      const clients = await host.connectEngines({ url, username: login.username.trim(), password, timeoutMs: TEST_MS });
      const found = await identifyEngine(clients);
      if ("engine" in found) return { ok: true, version: found.version, format: found.engine.format };
      return { ok: false, ...(await diagnose(ctx, url, found.failure)), format: found.refusedBy };
    },
    async pair(link) {
      await pair(ctx, host, link);
      await apply(true);
    },
    async beginRestore(theirs) {
      await changeRules(ctx, (ours) => configDuringRestore(ours, theirs));
      await apply(false);
    },
    async dismissUnfinished() {
      await Promise.all([deleteMeta(db, "restoreBegan"), deleteMeta(db, "importing")]);
    },
    async finishRestore(theirs, withSettings) {
      await changeRules(ctx, (ours) => configAfterRestore(ours, theirs, withSettings));
      // The engines may have messages from between the backup and this install.
      await resetListingProgress(db);
      await apply(true);
      // The backup's sessions may have been taken back since, so the lease file must be applied again.
      await deleteMeta(db, "withdrawn");
      await deleteMeta(db, "restoreBegan");
      ctx.log({ code: "backup.restored", message: `Restored a backup${withSettings ? ", with its settings" : ""}` });
    },
    listHistory: () => listHistory(ctx),
    importHistory: (directories) => startHistory(ctx, directories),
    cancelHistory: () => cancelBacklog(db),
    clearLogs: () => clearLogs(db),
  };
}
