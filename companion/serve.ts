// Serves one browser connection on standard input and output. Nothing else may be printed there.

import { errorMessage } from "../lib/connection/failure";
import { type Notice, PROTOCOL, type Reply, type Request } from "../lib/sources/jsonl/companion-protocol";
import { frameOf, onFrames } from "./frames";
import { locate } from "./locate";
import { startNotifying } from "./notify";
import { type AgentHome, readChunk } from "./read";
import { AGENT_LOCATIONS, FIREFOX_ID, type Setup, VERSION } from "./setup";

/**
 * Chromium passes the caller as the first argument, and Firefox as the second. It is checked again here, because other
 * programs can edit the manifest.
 */
const isOurs = ({ chromiumIds }: Setup, [origin, id]: string[]): boolean =>
  id === FIREFOX_ID || chromiumIds.some((own) => origin === `chrome-extension://${own}/`);

export function serve(setup: Setup, caller: string[]): void {
  if (!isOurs(setup, caller)) throw new Error("The companion answers only Keptlog, and is started by its browser.");
  const homes = AGENT_LOCATIONS.flatMap((place): AgentHome[] => {
    const root = setup.folders[place.format];
    return root ? [{ ...place, root }] : [];
  });
  const send = (message: Reply | Notice): void => void process.stdout.write(frameOf(message));
  let isNotifying = false;

  function answer(request: Request): unknown {
    switch (request.ask) {
      case "hello":
        if (!isNotifying) setImmediate(() => startNotifying(homes, send));
        isNotifying = true;
        return { protocol: PROTOCOL, version: VERSION, installedAt: setup.installedAt };
      case "read":
        return readChunk(homes, ...request.args);
      case "locate":
        return request.args[0].map(locate);
      default:
        throw new Error("The companion does not know that request");
    }
  }

  onFrames(process.stdin, (request: Request) => {
    try {
      send({ id: request.id, result: answer(request) });
    } catch (error) {
      send({ id: request.id, error: errorMessage(error) });
    }
  });
  // Standard input also ends when the browser is killed.
  process.stdin.on("end", () => process.exit());
  process.stdout.on("error", () => process.exit());
}
