// The commands that connect a memory server and repair its vault.

import { newMemoryStatus } from "../../connection/health";
import { startVerifyAll } from "../../delivery/auditor";
import { type DeliveryContext, requireConnection } from "../../delivery/context";
import { readLease } from "../../delivery/model/lease";
import { dismissFinding, repairVault, sessionsAffectedByRepair } from "../../delivery/vault";
import { testConnection } from "../../jobs/diagnose";
import { parseAddress } from "../../settings/address";
import { destinationFor, knownConnections, withConnection } from "../../settings/connections";
import { memoryKeyFor } from "../../settings/secrets";
import { type Config, lastConnection } from "../../settings/settings";
import { changeConfig, deleteMeta, readConfig, setMeta } from "../../store/core/meta";
import { latestActivity } from "../../store/core/sessions";
import { hasDeliveredElsewhere } from "../../store/delivery/links";
import { editTransaction } from "../../store/edit/edit";
import { updateNewestStates } from "../../store/edit/update-states";
import { changeSecrets } from "../change-secrets";
import { saveSettings } from "../change-settings";
import type { Host } from "../host";
import type { Commands, MemoryLogin } from "./types";

export type MemoryServerCommand =
  | "testMemory"
  | "connectMemory"
  | "disconnectMemory"
  | "forgetMemoryKey"
  | "searchMemory"
  | "previewVaultRepair"
  | "repairVault"
  | "dismissVault";

const TEST_MS = 10_000;

export function memoryServerCommands(ctx: DeliveryContext, host: Host): Pick<Commands, MemoryServerCommand> {
  const { db } = ctx;

  /** The stored key is sent only to the address that it was entered for. */
  async function resolve({ url: typed, account, user, key }: MemoryLogin): Promise<Required<MemoryLogin>> {
    const url = parseAddress(typed);
    const kept = memoryKeyFor(await host.readSecrets(), url, await readConfig(db));
    const login = { url, account: account.trim(), user: user.trim(), key: key?.trim() ?? kept };
    if (/[^ -~]/.test(login.account + login.user + login.key))
      throw new Error("The key, account and user can hold only plain ASCII characters.");
    return login;
  }

  const identify = (login: Required<MemoryLogin>) =>
    testConnection(ctx, login.url, async () => {
      const server = await host.connectMemory({ ...login, timeoutMs: TEST_MS });
      return { ...(await server.identify()), serverId: readLease(await server.leaseFile.read())?.id };
    });

  /** A time later than every recorded message, even one that was written while a clock was ahead. */
  const fromNow = async (config: Config): Promise<number> =>
    Math.max(ctx.now(), (await latestActivity(db)) + 1, (lastConnection(config)?.sendFrom ?? 0) + 1);

  async function connect(login: Required<MemoryLogin>, destination: string, sendFrom: number): Promise<void> {
    const { key, ...address } = login;
    const known = knownConnections(await readConfig(db)).find((connection) => connection.destination === destination);
    // Disconnect first, so that nothing is sent while the key and the address may not match.
    await changeConfig(db, (config) =>
      config.connection?.url === login.url && config.connection.destination === destination
        ? config
        : withConnection(config, null),
    );
    await changeSecrets(host, (secrets) => ({ ...secrets, memoryKey: key, memoryKeyUrl: login.url }));
    await editTransaction(db, async () => {
      await changeConfig(db, (config) =>
        withConnection(config, { ...address, destination, serverId: known?.serverId, sendFrom }),
      );
      await setMeta(db, "memory", newMemoryStatus());
      await deleteMeta(db, "writersChecked");
      // A server at a new address may have been restored from an older copy.
      if (known && known.url !== login.url) await startVerifyAll(ctx, false);
    });
    await updateNewestStates(db, ctx.now());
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
      const { connection } = await readConfig(db);
      await changeSecrets(host, (secrets) => ({ ...secrets, memoryKeyUrl: secrets.memoryKeyUrl ?? connection?.url }));
      await changeConfig(db, (config) => withConnection(config, null));
      await setMeta(db, "memory", newMemoryStatus());
    },
    forgetMemoryKey: () => changeSecrets(host, ({ passwords }) => ({ memoryKey: "", passwords })),
    searchMemory: async (query) => (await ctx.destination(await requireConnection(ctx))).search(query),
    previewVaultRepair: async (key) => sessionsAffectedByRepair(ctx, await requireConnection(ctx), key),
    async repairVault(key) {
      const maskWord = async (word: string): Promise<void> =>
        saveSettings(ctx, { vaultWords: [...new Set([...(await readConfig(db)).settings.vaultWords, word])] });
      await repairVault(ctx, await requireConnection(ctx), key, maskWord);
    },
    dismissVault: (key) => dismissFinding(ctx, key),
  };
}
