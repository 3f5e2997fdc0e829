// Gets an engine's token from a pairing link, and renews it. The token is stored as that engine's password.

import { errorMessage, isFailureOfKind, RequestFailure } from "../connection/failure";
import { diagnose } from "../jobs/diagnose";
import { NEVER } from "../jobs/loop";
import { engineAt, type RecordingContext, workingEngine } from "../recording/context";
import { parsePairingLink } from "../settings/address";
import { isSameAddress, passwordFor, withPassword } from "../settings/secrets";
import { patchSettings, type Settings } from "../settings/settings";
import { changeConfig, readConfig } from "../store/core/meta";
import { engineStatus, notePairingExpiry } from "../store/recording/engines";
import { changeSecrets } from "./change-secrets";
import type { Host } from "./host";

const REDEEM_MS = 10_000;
const BETWEEN_RENEWALS_MS = 3_600_000;
const WARN_BEFORE_MS = 7 * 86_400_000;

const withEngine = (settings: Settings, url: string): Settings =>
  settings.engines.some((engine) => isSameAddress(url, engine.url))
    ? settings
    : patchSettings(settings, { engines: [...settings.engines, { url, username: "" }] });

/** Adds the link's engine to the settings, or updates its token. Throws an error that tells the user what to do. */
export async function pair(ctx: RecordingContext, host: Host, typed: string): Promise<void> {
  const { url: linked, path, format, command } = parsePairingLink(typed);
  const { settings } = await readConfig(ctx.db);
  const url = settings.engines.find((engine) => isSameAddress(linked, engine.url))?.url ?? linked;
  // A link works only once, so the new settings are validated before it is redeemed.
  withEngine(settings, url);
  const clients = await host.connectEngines({ url, username: "", password: "", timeoutMs: REDEEM_MS });
  const pairing = clients.find((client) => client.format === format)?.pairing;
  const token = await pairing?.redeem(path).catch(async (error: unknown) => {
    if (isFailureOfKind(error, "auth"))
      throw new Error(
        `That link has been used, has expired or is mistyped. Run “${command}” again, and paste its link without opening it.`,
      );
    throw new Error(`${(await diagnose(ctx, url, error)).detail}. Check the link, or run “${command}” again.`);
  });
  await changeSecrets(host, (secrets) => withPassword(secrets, url, token ?? ""));
  await changeConfig(ctx.db, (config) => ({ ...config, settings: withEngine(config.settings, url) }));
  ctx.log({ code: "engine.paired", message: `Paired with ${url}` });
}

/** Warns only before the token expires. After that, the engine's authentication error is shown instead. */
async function warnIfExpiring(ctx: RecordingContext, url: string): Promise<void> {
  const [engine, status] = await Promise.all([engineAt(ctx, url), engineStatus(ctx.db, url)]);
  // Renewal is not tried until the engine is known to be up, so there is nothing to warn about yet.
  if (!status || status.state === "unknown") return;
  const [at = NEVER, now] = [engine?.pairing?.expiresAt, ctx.now()];
  const since = status.lapsing?.at === at ? status.lapsing.since : now;
  await notePairingExpiry(ctx.db, url, now < at && at < now + WARN_BEFORE_MS ? { at, since } : undefined);
}

/** Returns a step that renews each token that is due. */
export function createPairingRenewer(ctx: RecordingContext, host: Host): () => Promise<number> {
  const triedAt = new Map<string, number>();

  async function renew(url: string): Promise<void> {
    const before = passwordFor(await host.readSecrets(), url);
    const pairing = (await workingEngine(ctx, url))?.pairing;
    if (!pairing || ctx.now() < Math.max(pairing.renewAt, (triedAt.get(url) ?? 0) + BETWEEN_RENEWALS_MS)) return;
    triedAt.set(url, ctx.now());
    try {
      const token = await pairing.renew();
      // The user may have paired again, or removed the engine, meanwhile.
      await changeSecrets(host, (secrets) =>
        passwordFor(secrets, url) === before ? withPassword(secrets, url, token) : secrets,
      );
      ctx.log({ code: "engine.paired", message: `Renewed the pairing with ${url}` });
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      ctx.log({
        code: "engine.not-renewed",
        message: `Could not renew the pairing with ${url}: ${errorMessage(error)}`,
      });
    }
  }

  return async () => {
    for (const { url } of (await readConfig(ctx.db)).settings.engines) {
      await renew(url);
      await warnIfExpiring(ctx, url);
    }
    return NEVER;
  };
}
