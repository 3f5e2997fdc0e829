// Serves one browser connection on standard input and output. Nothing else may be printed there.

import { errorMessage } from "../lib/connection/failure";
import type { TerminalReply } from "../lib/connection/terminal-protocol";
import {
  type Notice,
  PROTOCOL,
  type Reply,
  type Request,
  type Requests,
} from "../lib/sources/jsonl/companion-protocol";
import { backupRequests } from "./backups";
import { keepRemovingOldBriefs, removeBrief, saveBrief } from "./briefs";
import { ABILITIES, type CompanionConfig, VERSION } from "./config";
import type { Folders } from "./folders";
import { frameOf, onFrames } from "./frames";
import type { Handlers } from "./handlers";
import { homesOf } from "./homes";
import { locate } from "./locate";
import { startNotifying } from "./notify";
import { readChunk } from "./read";
import { listen } from "./socket";

/**
 * Chromium passes the caller as the first argument, and Firefox as the second. It is checked again here, because other
 * programs can edit the manifest.
 */
const isOurs = ({ chromiumIds, firefoxIds }: CompanionConfig, [origin, id = ""]: string[]): boolean =>
  firefoxIds.includes(id) || chromiumIds.some((own) => origin === `chrome-extension://${own}/`);

const send = (message: Reply | Notice): void => void process.stdout.write(frameOf(message));

/** Passes the `keptlog` command's requests to the extension, and its replies back. */
function terminalRequests({ running }: Folders): Pick<Handlers<Requests>, "listen" | "replyToTerminal"> {
  const waiting = new Map<number, (reply: TerminalReply) => void>();
  let [relayed, listening]: [number, Promise<void>?] = [0];
  const relay = (request: unknown): Promise<TerminalReply> =>
    new Promise((resolve) => {
      send({ notice: "terminal", number: ++relayed, request });
      waiting.set(relayed, resolve);
    });
  return {
    listen: (install) => (listening ??= listen(running, install, relay)),
    replyToTerminal(number, reply) {
      waiting.get(number)?.(reply);
      waiting.delete(number);
    },
  };
}

export function serve(config: CompanionConfig, folders: Folders, caller: string[]): void {
  if (!isOurs(config, caller)) throw new Error("The companion answers only Keptlog, and is started by its browser.");
  const homes = homesOf(config);
  const taskFolders = config.otherFolders.flatMap(({ folder, isDesktopApp }) => (isDesktopApp ? folder : []));
  let isNotifying = false;
  const handlers: Handlers<Requests> = {
    hello() {
      if (!isNotifying) setImmediate(() => startNotifying(homes, send));
      isNotifying = true;
      const { installedAt, hasAgreedToAgents } = config;
      return { protocol: PROTOCOL, abilities: ABILITIES, version: VERSION, installedAt, hasAgreedToAgents };
    },
    read: (file, from, packing) => readChunk(homes, file, from, packing),
    locate: (asked) => asked.map((folder) => locate(folder, taskFolders)),
    saveBrief: (sessionId, text) => saveBrief(folders.briefs, sessionId, text),
    removeBrief: (sessionId) => removeBrief(folders.briefs, sessionId),
    ...terminalRequests(folders),
    ...backupRequests(folders),
  };

  async function answer({ id, ask, args }: Request): Promise<void> {
    try {
      if (!Object.hasOwn(handlers, ask)) throw new Error("The companion does not know that request");
      send({ id, result: await Reflect.apply(handlers[ask], undefined, args) });
    } catch (error) {
      send({ id, error: errorMessage(error) });
    }
  }
  keepRemovingOldBriefs(folders.briefs);
  onFrames(process.stdin, (request: Request) => void answer(request));
  // Standard input also ends when the browser is killed.
  process.stdin.on("end", () => process.exit());
  process.stdout.on("error", () => process.exit());
  process.on("SIGTERM", () => process.exit());
}
