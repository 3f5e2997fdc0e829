// Connecting a memory server, and looking after its vault.

import { readLease } from "../alignment/lease";
import { newMemoryStatus } from "../connection/health";
import { startVerifyAll } from "../delivery/auditor";
import { connected, type DeliveryContext } from "../delivery/context";
import { costOfCure, cureVault, dismissFinding } from "../delivery/vault";
import { probe } from "../loops/diagnose";
import { parseAddress } from "../settings/address";
import { destinationFor, knownConnections, withConnection } from "../settings/connections";
import { type Config, lastConnection } from "../settings/settings";
import { restateAll, transact } from "../store/edit";
import { hasDeliveredElsewhere } from "../store/links";
import { changeConfig, deleteMeta, readConfig, setMeta } from "../store/meta";
import { latestActivity } from "../store/sessions";
import { saveSettings } from "./change-settings";
import type { Commands, MemoryLogin } from "./commands";
import type { Host } from "./host";

export type MemoryCommand =
  "testMemory" | "connectMemory" | "disconnectMemory" | "searchMemory" | "vaultCost" | "cureVault" | "dismissVault";

const TEST_MS = 10_000;

export function memoryCommands(ctx: DeliveryContext, host: Host): Pick<Commands, MemoryCommand> {
  const { db } = ctx;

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
    probe(ctx, login.url, async () => {
      const server = await host.connectMemory({ ...login, timeoutMs: TEST_MS });
      return { ...(await server.identify()), serverId: readLease(await server.note.read())?.id };
    });

  /** Later than all that is recorded, even if a clock was ahead then. */
  const fromNow = async (config: Config): Promise<number> =>
    Math.max(ctx.now(), (await latestActivity(db)) + 1, (lastConnection(config)?.sendFrom ?? 0) + 1);

  async function connect(login: Required<MemoryLogin>, destination: string, sendFrom: number): Promise<void> {
    const { key, ...address } = login;
    const known = knownConnections(await readConfig(db)).find((connection) => connection.destination === destination);
    // Nothing is sent while the key and the address may not belong together.
    await changeConfig(db, (config) =>
      config.connection?.url === login.url && config.connection.destination === destination
        ? config
        : withConnection(config, null),
    );
    await host.writeSecrets({ ...(await host.readSecrets()), memoryKey: key });
    await transact(db, async () => {
      await changeConfig(db, (config) =>
        withConnection(config, { ...address, destination, serverId: known?.serverId, sendFrom }),
      );
      await setMeta(db, "memory", newMemoryStatus());
      await deleteMeta(db, "writersChecked");
      // What has moved may be an older copy of itself.
      if (known && known.url !== login.url) await startVerifyAll(ctx, false);
    });
    await restateAll(db, ctx.now());
  }

  return {
    testMemory: async (login) => identify(await resolve(login)),
    async connectMemory(typed, history) {
      const login = await resolve(typed);
      const found = await identify(login);
      if (!found.ok) return { outcome: "failed", problem: found.problem, detail: found.detail };
      const config = await readConfig(db);
      const destination = destinationFor(config, login.url, found.user, found.serverId);
      const last = lastConnection(config);
      const isAnother = last?.destination !== destination;
      if (isAnother && !history && (last?.sendFrom || (await hasDeliveredElsewhere(db, destination))))
        return { outcome: "ask", user: found.user };
      const chosen = history === "all" ? 0 : (last?.sendFrom ?? 0);
      await connect(login, destination, history === "from-now" ? await fromNow(config) : chosen);
      return { outcome: "connected" };
    },
    async disconnectMemory() {
      await changeConfig(db, (config) => withConnection(config, null));
      await setMeta(db, "memory", newMemoryStatus());
      await host.writeSecrets({ ...(await host.readSecrets()), memoryKey: "" });
    },
    searchMemory: async (query) => (await ctx.destination(await connected(ctx))).search(query),
    vaultCost: async (key) => costOfCure(ctx, await connected(ctx), key),
    async cureVault(key) {
      const keepOut = async (word: string): Promise<void> =>
        saveSettings(ctx, { vaultWords: [...new Set([...(await readConfig(db)).settings.vaultWords, word])] });
      await cureVault(ctx, await connected(ctx), key, keepOut);
    },
    dismissVault: (key) => dismissFinding(ctx, key),
  };
}
