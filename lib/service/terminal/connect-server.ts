// Connects a memory server for the `keptlog` command. Any program of the user's can ask, so this only ever adds a first
// server on this computer, and sends nothing that was said before.

import type { ServerCheck, ServerLogin } from "../../connection/terminal-protocol";
import { isLoopback, parseAddress } from "../../settings/address";
import { isSameAddress } from "../../settings/secrets";
import { lastConnection } from "../../settings/settings";
import { restoreOffer } from "../../status/backup";
import { memoryAdvice } from "../../status/memory-advice";
import { openSettings, type Verdict } from "../../status/problem";
import { forTerminal } from "../../status/terminal";
import { readOverview } from "../../store/status/overview";
import type { Commands } from "../commands/types";
import type { ServiceContext } from "../context";

export async function checkServer(
  ctx: ServiceContext,
  commands: Commands,
  origin: string,
  login: ServerLogin,
): Promise<ServerCheck> {
  const url = parseAddress(login.url);
  await commands.findBackups();
  const [overview, masker] = await Promise.all([readOverview(ctx.db), ctx.masker()]);
  const refused = (advice: Pick<Verdict, "sentence" | "command">): ServerCheck => ({
    outcome: "refused",
    advice: forTerminal({ level: "info", ...advice, remedy: openSettings("memory") }, origin, masker.text),
  });
  const { connection } = overview.config;
  if (connection && isSameAddress(url, connection.url)) return { outcome: "connected", url: connection.url };
  if (connection)
    return refused({ sentence: `Keptlog delivers to ${connection.url}. Only its settings can change that to ${url}.` });
  if (lastConnection(overview.config))
    return refused({
      sentence: "You have disconnected the memory server. Only Keptlog's settings can connect it again.",
    });
  const offer = restoreOffer(overview);
  if (offer) return { outcome: "restore first", advice: forTerminal(offer, origin, masker.text) };
  if (!isLoopback(url))
    return refused({ sentence: `The memory server ${url} is on another computer. Connect it in Keptlog's settings.` });
  const tested = await commands.testMemory(login);
  return tested.ok ? { outcome: "found", url, version: tested.version } : refused(memoryAdvice({ ...tested, url }));
}

export async function connectServer(
  ctx: ServiceContext,
  commands: Commands,
  origin: string,
  login: ServerLogin,
): Promise<ServerCheck> {
  const checked = await checkServer(ctx, commands, origin, login);
  if (checked.outcome !== "found") return checked;
  const result = await commands.connectMemory(login, "from-now");
  if (result.outcome === "failed") throw new Error(memoryAdvice({ ...result, url: checked.url }).sentence);
  return { outcome: "connected", url: checked.url };
}
