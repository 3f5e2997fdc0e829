// One connection from a browser, on standard input and output. Nothing else may be printed there.

import { errorMessage } from "../lib/connection/failure";
import { type Notice, PROTOCOL, type Reply, type Request } from "../lib/sources/companion-protocol";
import { frameOf, onFrames } from "./frames";
import { locate } from "./locate";
import { type Home, readPiece } from "./read";
import { FIREFOX_ID, PLACES, type Setup, VERSION } from "./setup";
import { startTelling } from "./tell";

/** Chromium names the caller first, and Firefox second. They have checked it against the manifest, which is not ours alone. */
const isOurs = ({ chromiumIds }: Setup, [origin, id]: string[]): boolean =>
  id === FIREFOX_ID || chromiumIds.some((own) => origin === `chrome-extension://${own}/`);

export function serve(setup: Setup, caller: string[]): void {
  if (!isOurs(setup, caller)) throw new Error("The companion answers only Keptlog, and is started by its browser.");
  const homes = PLACES.flatMap((place): Home[] => {
    const root = setup.folders[place.format];
    return root ? [{ ...place, root }] : [];
  });
  const send = (message: Reply | Notice): void => void process.stdout.write(frameOf(message));
  let isTelling = false;

  function answer(request: Request): unknown {
    switch (request.ask) {
      case "hello":
        if (!isTelling) setImmediate(() => startTelling(homes, send));
        isTelling = true;
        return { protocol: PROTOCOL, version: VERSION, installedAt: setup.installedAt };
      case "read":
        return readPiece(homes, ...request.args);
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
  // Its input ends also when the browser is killed.
  process.stdin.on("end", () => process.exit());
  process.stdout.on("error", () => process.exit());
}
