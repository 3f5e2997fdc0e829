import type { Secrets } from "../settings/secrets";
import type { Host } from "./host";

/** All secrets are stored as one value, so two changes at once would lose one of them. */
export const changeSecrets = (host: Host, change: (secrets: Secrets) => Secrets): Promise<void> =>
  host.lock("secrets", async () => host.writeSecrets(change(await host.readSecrets())));
