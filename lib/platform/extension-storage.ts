// The few values that are kept in `browser.storage` instead of IndexedDB.
import * as v from "valibot";
import { browser } from "wxt/browser";
import type { Secrets } from "../settings/secrets";

const SecretsSchema = v.fallback(
  v.object({
    memoryKey: v.string(),
    memoryKeyUrl: v.optional(v.string()),
    passwords: v.record(v.string(), v.string()),
  }),
  {
    memoryKey: "",
    passwords: {},
  },
);

const storedSecrets = async (): Promise<Secrets> =>
  v.parse(SecretsSchema, (await browser.storage.local.get("secrets")).secrets);

export async function storedSecretValues(): Promise<string[]> {
  const { memoryKey, passwords } = await storedSecrets();
  return [memoryKey, ...Object.values(passwords)];
}

/**
 * For the background only. It caches the secrets, because every extension API call delays the background's suspension.
 */
export function createSecretStore(): {
  readSecrets: () => Promise<Secrets>;
  writeSecrets: (secrets: Secrets) => Promise<void>;
} {
  let cached: Secrets | undefined;
  return {
    async readSecrets() {
      const stored = cached ?? (await storedSecrets());
      cached ??= stored;
      return cached;
    },
    async writeSecrets(secrets) {
      await browser.storage.local.set({ secrets });
      cached = secrets;
    },
  };
}

/**
 * Runs `work` once after each browser start. `onStartup` cannot be used, because it does not fire for an unpacked
 * extension.
 */
export async function oncePerBrowserRun(work: () => Promise<void>): Promise<void> {
  if ((await browser.storage.session.get("started")).started) return;
  await work();
  await browser.storage.session.set({ started: true });
}

export const showStorageProblem = (storageProblem: string | null): void =>
  void browser.storage.session.set({ storageProblem });

export function watchStorageProblem(listener: (problem: string | undefined) => void): void {
  const tell = (value: unknown): void => listener(typeof value === "string" ? value : undefined);
  void browser.storage.session.get("storageProblem").then((stored) => tell(stored.storageProblem));
  browser.storage.session.onChanged.addListener(
    ({ storageProblem }) => storageProblem && tell(storageProblem.newValue),
  );
}
