// The companion's command line. A browser starts it with `serve`, through the launcher that `install` writes.

import { watchFile } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { errorMessage } from "../lib/connection/failure";
import { COMPANION_FILE } from "../lib/sources/jsonl/companion-protocol";
import { install, uninstall } from "./install";
import { serve } from "./serve";
import { readSetup, SETUP_FILE, VERSION } from "./setup";

const USAGE = `Keptlog's companion ${VERSION}. It reads agents' transcripts for the extension, and opens no port.

  node ${COMPANION_FILE} install ID [--profile FOLDER]
  node ${COMPANION_FILE} uninstall

ID is the extension's id, which its settings show. FOLDER is the user data folder of a further browser
that is built on Chromium, such as Brave or Edge, or of one started with --user-data-dir.`;

function run([command, ...rest]: string[]): void {
  const program = fileURLToPath(import.meta.url);
  const machine = { platform: process.platform, home: homedir(), env: process.env };
  if (command === "serve") {
    serve(readSetup(dirname(program)), rest);
    // Exits when the companion is removed or reinstalled. The extension then starts whatever is installed.
    watchFile(join(dirname(program), SETUP_FILE), { interval: 1000 }, () => process.exit());
    return;
  }
  const options = { profile: { type: "string", multiple: true } } as const;
  const { positionals: ids, values } = parseArgs({ args: rest, options, allowPositionals: true });
  const profiles = (values.profile ?? []).map((folder) => resolve(folder));
  if (command === "install" && ids.length > 0) console.log(install(machine, program, ids, profiles));
  else if (command === "uninstall") console.log(uninstall(machine));
  else if (command === "--help") console.log(USAGE);
  else throw new Error(USAGE);
}

try {
  run(process.argv.slice(2));
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 1;
}
