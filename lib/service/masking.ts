import type { DeliveryContext } from "../delivery/context";
import { createMasker, type Masker } from "../privacy/mask";
import { readConfig } from "../store/core/meta";
import type { Host } from "./host";

/** Compiling the user's patterns is slow, so the last masker is reused while its rules are unchanged. */
export function createMaskerSource(host: Pick<Host, "db" | "readSecrets">): DeliveryContext["masker"] {
  let last: { rules: string; masker: Masker } | undefined;
  return async (given) => {
    const { maskPatterns, vaultWords } = given ?? (await readConfig(host.db)).settings;
    const { memoryKey, passwords } = await host.readSecrets();
    const secrets = [memoryKey, ...Object.values(passwords)];
    const rules = JSON.stringify([maskPatterns, secrets, vaultWords]);
    if (last?.rules !== rules) last = { rules, masker: createMasker(maskPatterns, secrets, vaultWords) };
    return last.masker;
  };
}
