// Finds the user's OpenViking in its own settings, and offers to connect it. The extension decides whether it may.

import { join } from "node:path";
import { numberField, textField } from "../../../lib/connection/fields";
import type { ServerCheck, ServerLogin } from "../../../lib/connection/terminal-protocol";
import type { Machine } from "../../install/systems";
import type { Dialogue } from "../dialogue";
import type { Extension } from "../extension";
import { clientSettingsFile, openVikingFolder } from "../other-programs";
import { describeProblem } from "../output";
import { settingsIn, whyUnreadable } from "../settings-files/change";
import { poll } from "./poll";

const DEFAULT_PORT = 1933;
const LOOK_MS = 1000;

/** The server that OpenViking's own clients would use. */
function configuredServer(machine: Machine): ServerLogin {
  const { env } = machine;
  const client = settingsIn(clientSettingsFile(machine));
  const server = settingsIn(env.OPENVIKING_CONFIG_FILE || join(openVikingFolder(machine), "ov.conf"));
  const local = `http://127.0.0.1:${numberField(server, "server", "port") ?? DEFAULT_PORT}`;
  return {
    url: env.OPENVIKING_URL || textField(client, "url") || local,
    key: env.OPENVIKING_API_KEY || textField(client, "api_key") || "",
    account: env.OPENVIKING_ACCOUNT || textField(client, "account") || "",
    user: env.OPENVIKING_USER || textField(client, "user") || "",
  };
}

/** `waitUntil` is the time until which to wait for the user to restore a backup. */
async function check(
  login: ServerLogin,
  extension: Extension,
  dialogue: Dialogue,
  waitUntil: number,
): Promise<ServerCheck> {
  const checked = await extension.ask("checkServer", login);
  if (checked.outcome !== "restore first") return checked;
  dialogue.next(
    `${describeProblem(checked.advice)}\nThe memory server is connected only after you have restored it, or pressed “Start without it”.`,
  );
  if (Date.now() >= waitUntil) return checked;
  dialogue.say("\nWaiting for that. Ctrl+C stops, and “keptlog setup” goes on later.");
  return poll(
    () => extension.ask("checkServer", login),
    ({ outcome }) => outcome !== "restore first",
    waitUntil,
    LOOK_MS,
  );
}

/** Resolves with whether Keptlog is connected to the server that OpenViking's plugins use. */
export async function connectServer(
  machine: Machine,
  extension: Extension,
  dialogue: Dialogue,
  waitUntil: number,
): Promise<boolean> {
  const [file, login] = [clientSettingsFile(machine), configuredServer(machine)];
  const unreadable = whyUnreadable(file);
  if (unreadable) {
    dialogue.failed(
      `Did not use or change ${file}: ${unreadable}. It names your memory server, so correct it, and run “keptlog setup” again.`,
    );
    return false;
  }
  let checked = await check(login, extension, dialogue, waitUntil);
  const { pending } = (await extension.ask("status")).messages;
  const wasFound = checked.outcome === "found";
  if (checked.outcome === "found") {
    const details = [
      `Found OpenViking ${checked.version} at ${checked.url}. Once it is connected, Keptlog sends it what is said from now on,`,
      "with secrets masked, and it passes that to its own model provider. Earlier conversations are not sent.",
      "To keep a project private, list it in Keptlog's settings, under “What is sent”.",
    ];
    if (await dialogue.confirm(details.join("\n"), "Connect it?"))
      checked = await extension.ask("connectServer", login);
    else
      dialogue.next(
        `OpenViking at ${checked.url} is not connected. Connect it in Keptlog's settings, or run “keptlog setup” again.`,
      );
  }
  if (checked.outcome === "connected") dialogue.done(`The memory server at ${checked.url} is connected.`);
  if (checked.outcome === "connected" && wasFound && pending > 0)
    dialogue.next(
      `What was said before now is not sent (messages: ${pending}). To send it, press “Change…” under “Memory server” in Keptlog's settings.`,
    );
  if (checked.outcome === "refused") dialogue.next(describeProblem(checked.advice));
  return checked.outcome === "connected";
}
