// Finds OpenCode, and pairs its version 2. No program is started: `opencode pair` would start the service if it were
// not running, and version 1 would take the word for a folder.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorMessage } from "../../../lib/connection/failure";
import { numberField, textField } from "../../../lib/connection/fields";
import { jsonIn } from "../../files";
import type { Machine } from "../../install/systems";
import { isAlive } from "../../running";
import { AGENT_NAMES } from "../agents/agent-names";
import type { Dialogue } from "../dialogue";
import type { Extension } from "../extension";
import { openCodeFolders } from "../other-programs";

export const OPENCODE = AGENT_NAMES.opencode;
const REQUEST_MS = 10_000;

export const findOpenCode = (machine: Machine): string | undefined =>
  Object.values(openCodeFolders(machine)).find((folder) => existsSync(folder));

/** A running service lists its address and password in this file. One that was killed leaves the file behind. */
function listedService(machine: Machine): { url: string; password: string } | undefined {
  const listed = jsonIn(join(openCodeFolders(machine).state, "service.json"));
  const [url = "", password = ""] = [textField(listed, "url"), textField(listed, "password")];
  if (!URL.canParse(url) || !isAlive(numberField(listed, "pid") ?? 0)) return undefined;
  // It runs on this computer, whichever addresses it listens on.
  return { url: `http://127.0.0.1:${new URL(url).port}`, password };
}

/** Asks for a one-time link, as `opencode pair` does. The extension gets the link, and never the password. */
async function pairingLink({ url, password }: { url: string; password: string }): Promise<string> {
  const response = await fetch(`${url}/api/pair`, {
    method: "POST",
    headers: { authorization: `Basic ${Buffer.from(`opencode:${password}`).toString("base64")}` },
    signal: AbortSignal.timeout(REQUEST_MS),
  });
  if (!response.ok) throw new Error(`It answered with status ${response.status}.`);
  return `${url}/auth/connect/${textField(await response.json(), "code")}`;
}

/** Resolves with whether OpenCode 2 is running and paired. */
export async function pairOpenCode(machine: Machine, extension: Extension, dialogue: Dialogue): Promise<boolean> {
  const service = listedService(machine);
  const { engines } = extension.status;
  if (!service) {
    if (findOpenCode(machine) && !engines.some(({ isPaired }) => isPaired))
      dialogue.next(
        "OpenCode is not running. For version 2, start it and run “keptlog setup” again.\nFor version 1, start it with: opencode --port 4096",
      );
    return false;
  }
  try {
    const { port } = new URL(service.url);
    if (!engines.some(({ url, isPaired }) => isPaired && new URL(url).port === port))
      await extension.ask("pair", await pairingLink(service));
    dialogue.done(`OpenCode 2 at ${service.url} is paired.`);
    return true;
  } catch (error) {
    dialogue.failed(
      `Could not pair OpenCode 2 at ${service.url}. ${errorMessage(error)}\nRun “opencode pair”, and paste its link into Keptlog's settings.`,
    );
    return false;
  }
}
