import { newMemoryStatus, type Probe } from "../connection/health";
import { destinationOf } from "../delivery/memory-health";
import { diagnose } from "../loops/diagnose";
import type { RecordingContext } from "../recording/context";
import { listHistory, startHistory } from "../recording/history";
import { parseAddress, serverKey } from "../settings/address";
import { configAfterRestore } from "../settings/after-restore";
import { patchSettings } from "../settings/settings";
import { identifyEngine } from "../sources/engine";
import { cancelBacklog } from "../store/backlog";
import { transact } from "../store/edit";
import { forgetListings } from "../store/engines";
import { hasDeliveredElsewhere } from "../store/links";
import { clearLogs } from "../store/logs";
import { changeConfig, changeMeta, deleteMeta, readConfig, setMeta } from "../store/meta";
import { dropRowsNotFor } from "../store/outbox";
import type { Commands, MemoryLogin } from "./commands";
import type { Host } from "./host";
import { pair } from "./pairing";
import type { SessionCommand } from "./session-commands";

const TEST_MS = 10_000;

export function settingsCommands(
  ctx: RecordingContext,
  host: Host,
  apply: (restart: boolean) => Promise<void>,
  reconnect: () => void,
): Omit<Commands, SessionCommand> {
  const { db } = ctx;

  async function probe<T>(
    url: string,
    ask: () => Promise<T>,
  ): Promise<({ ok: true } & T) | Extract<Probe, { ok: false }>> {
    try {
      return { ok: true, ...(await ask()) };
    } catch (error) {
      return { ok: false, ...(await diagnose(ctx, url, error)) };
    }
  }

  /** The stored key goes only to the address that it was entered for. */
  async function resolve({ url: typed, account, user, key }: MemoryLogin): Promise<Required<MemoryLogin>> {
    const url = parseAddress(typed);
    const kept = (await readConfig(db)).connection?.url === url ? (await host.readSecrets()).memoryKey : "";
    const login = { url, account: account.trim(), user: user.trim(), key: key?.trim() ?? kept };
    if (/[^ -~]/.test(login.account + login.user + login.key))
      throw new Error("The key, account and user can hold only plain ASCII characters.");
    return login;
  }

  const identify = (login: Required<MemoryLogin>) =>
    probe(login.url, async () => (await host.connectMemory({ ...login, timeoutMs: TEST_MS })).identify());

  return {
    async wake() {
      reconnect();
      await changeMeta(db, "memory", (status = newMemoryStatus()) => ({ ...status, checkAt: 0 }));
    },
    async saveSettings(patch) {
      await changeConfig(db, (config) => ({ ...config, settings: patchSettings(config.settings, patch) }));
      await apply(false);
    },
    async saveEngines(logins) {
      const engines = logins.map(({ url, username }) => ({ url: parseAddress(url), username: username.trim() }));
      const twice = engines.find(
        ({ url }, i) => engines.findIndex((other) => serverKey(other.url) === serverKey(url)) < i,
      );
      if (twice) throw new Error(`${twice.url} is in the list twice.`);
      const secrets = await host.readSecrets();
      const passwords = Object.fromEntries(
        engines.map(({ url }, i) => [url, logins[i]?.password ?? secrets.passwords[url] ?? ""]),
      );
      await changeConfig(db, (config) => ({ ...config, settings: patchSettings(config.settings, { engines }) }));
      await host.writeSecrets({ ...secrets, passwords });
      await apply(true);
    },
    async storedSecrets() {
      const { memoryKey, passwords } = await host.readSecrets();
      return { memoryKey: memoryKey !== "", passwords: Object.keys(passwords).filter((url) => passwords[url]) };
    },
    async testEngine(login) {
      const url = parseAddress(login.url);
      const password = login.password ?? (await host.readSecrets()).passwords[url] ?? "";
      const clients = await host.connectEngines({ url, username: login.username.trim(), password, timeoutMs: TEST_MS });
      const found = await identifyEngine(clients);
      if ("engine" in found) return { ok: true, version: found.version, format: found.engine.format };
      return { ok: false, ...(await diagnose(ctx, url, found.failure)), format: found.refusedBy };
    },
    async pair(link) {
      await pair(ctx, host, link);
      await apply(true);
    },
    testMemory: async (login) => identify(await resolve(login)),
    async connectMemory(typed, history) {
      const { key, ...address } = await resolve(typed);
      const found = await identify({ ...address, key });
      if (!found.ok) return { outcome: "failed", problem: found.problem, detail: found.detail };
      const destination = destinationOf(address.url, found.user);
      const before = (await readConfig(db)).connection;
      const moving = before?.destination !== destination;
      if (moving && !history && (await hasDeliveredElsewhere(db, destination)))
        return { outcome: "ask", user: found.user };
      // Nothing is sent while the key and the address may not belong together.
      await changeConfig(db, (config) => ({ ...config, connection: moving ? null : config.connection }));
      await host.writeSecrets({ ...(await host.readSecrets()), memoryKey: key });
      const sendFrom = history === "from-now" ? ctx.now() : moving || history ? 0 : before.sendFrom;
      await transact(db, async () => {
        await changeConfig(db, (config) => ({ ...config, connection: { ...address, destination, sendFrom } }));
        await setMeta(db, "memory", newMemoryStatus());
        await dropRowsNotFor(db, destination);
      });
      await apply(false);
      return { outcome: "connected" };
    },
    async disconnectMemory() {
      await changeConfig(db, (config) => ({ ...config, connection: null }));
      await setMeta(db, "memory", newMemoryStatus());
      await host.writeSecrets({ ...(await host.readSecrets()), memoryKey: "" });
      await apply(false);
    },
    async finishRestore(theirs, withSettings) {
      await changeConfig(db, (ours) => configAfterRestore(ours, theirs, withSettings));
      // The engine may hold what was said between the backup and this install.
      await forgetListings(db);
      await apply(true);
      await deleteMeta(db, "restoreBegan");
      ctx.log({ code: "backup.restored", message: `Restored a backup${withSettings ? ", with its settings" : ""}` });
    },
    listHistory: () => listHistory(ctx),
    importHistory: (directories) => startHistory(ctx, directories),
    cancelHistory: () => cancelBacklog(db),
    clearLogs: () => clearLogs(db),
  };
}
