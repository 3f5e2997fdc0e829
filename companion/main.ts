// The companion's command line. A browser starts it with `serve`, through the launcher that `install` writes. It is one
// file, so that the settings page can offer it to users who have the extension without the `keptlog` command.

import { watchFile } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { errorMessage } from "../lib/connection/failure";
import { COMPANION_FILE } from "../lib/sources/jsonl/companion-protocol";
import { AGENT_LOCATIONS, CONFIG_FILE, readConfig, VERSION } from "./config";
import { foldersBeside } from "./folders";
import { type Installed, install, uninstall } from "./install/install";
import { thisMachine } from "./install/systems";
import { serve } from "./serve";

const USAGE = `Keptlog's companion ${VERSION}. It reads agents' transcripts for the extension, keeps its backup, and opens
no network port.

  node ${COMPANION_FILE} install ID [--profile FOLDER]
  node ${COMPANION_FILE} uninstall

ID is the extension's id, which its settings show. FOLDER is the user data folder of a further browser
that is built on Chromium, such as Brave or Edge, or of one started with --user-data-dir.`;

const REMOVED = "Removed the companion. What Keptlog has recorded stays in the browser, and its backups are kept.";

const describe = ({ config, program }: Installed): string =>
  [
    `Installed in ${dirname(program)}. It reads the transcripts of:`,
    ...AGENT_LOCATIONS.map(({ agent, format }) => `  ${agent}, in ${config.folders[format]}`),
    "Keptlog's settings show when it has connected. To remove it:",
    `  node "${program}" uninstall`,
  ].join("\n");

function run([command, ...rest]: string[]): void {
  const program = fileURLToPath(import.meta.url);
  if (command === "serve") {
    const folder = dirname(program);
    serve(readConfig(folder), foldersBeside(folder), rest);
    // Exits when the companion is removed or updated. The extension then starts whatever is installed.
    for (const file of [program, join(folder, CONFIG_FILE)]) watchFile(file, { interval: 1000 }, () => process.exit());
    return;
  }
  const options = { profile: { type: "string", multiple: true } } as const;
  const { positionals: ids, values } = parseArgs({ args: rest, options, allowPositionals: true });
  const profiles = (values.profile ?? []).map((folder) => resolve(folder));
  if (command === "install" && ids.length > 0) console.log(describe(install(thisMachine(), program, ids, profiles)));
  else if (command === "uninstall") console.log(uninstall(thisMachine()) ? REMOVED : "The companion is not installed.");
  else if (command === "--help") console.log(USAGE);
  else throw new Error(USAGE);
}

try {
  run(process.argv.slice(2));
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 1;
}
