// The `keptlog` command. Each subcommand is loaded when it is needed, so that `status` starts quickly.

import { parseArgs } from "node:util";
import { errorMessage } from "../../lib/connection/failure";
import { VERSION } from "../config";
import { printable } from "./output";

const USAGE = `Keptlog ${VERSION} keeps what your coding agents say, and delivers it to memory once.

  keptlog setup [--yes] [--agents]      Install or update Keptlog, and connect your agents and memory server
  keptlog status                        Say whether all is well, what is pending, and what to do
  keptlog search WORDS                  Search the sessions and memories of this folder's project
  keptlog show SESSION [TURN]           List a session's turns, or print one. SESSION is an id, or "latest"
  keptlog blame FILE[:LINE]             Find the conversations that changed a file, or wrote a line
  keptlog continue SESSION --in AGENT   Print the command that starts claude, codex or opencode with a brief
  keptlog mcp                           Serve search, read, blame and brief to an agent
  keptlog uninstall [--yes]             Undo the setup. Backups are kept

  --agents           Give your agents their project's memories and history, masked
  --yes              Agree to every other question. It connects only a first local server, and sends no history
  --page NUMBER      A later page of search, show or blame
  --profile FOLDER   The user data folder of a further browser, such as one started with --user-data-dir
  --browser NAME     The browser to ask, if Keptlog runs in several
  --json             Print JSON. Setup then asks nothing, and does not wait for the browser`;

const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;

/** Resolves with the exit code. */
async function run([command, ...args]: string[]): Promise<number> {
  if (command === undefined || [command, ...args].some((word) => /^(?:--help|-h)$/.test(word)) || command === "help") {
    console.log(USAGE);
    return 0;
  }
  switch (command) {
    case "--version":
      console.log(VERSION);
      return 0;
    case "status": {
      const { values } = parseArgs({ args, options: { json: flag, browser: text } });
      return (await import("./status")).status(values);
    }
    case "setup": {
      const options = {
        json: flag,
        yes: flag,
        agents: flag,
        browser: text,
        profile: { ...text, multiple: true },
      } as const;
      const { values } = parseArgs({ args, options });
      return (await import("./setup/setup")).setup(values);
    }
    case "uninstall": {
      const { values } = parseArgs({ args, options: { json: flag, yes: flag } });
      return (await import("./uninstall")).uninstall(values);
    }
    case "search":
    case "show":
    case "blame":
      return (await import("./agents/history"))[command](args);
    case "continue":
      return (await import("./agents/history")).continueSession(args);
    case "mcp":
      parseArgs({ args, options: { json: flag } });
      return (await import("./agents/mcp")).serveMcp();
    case "hook":
      return (await import("./agents/hook")).hook(args);
    default:
      throw new Error(`There is no command “${command}”. Run “keptlog --help” to see them.`);
  }
}

const args = process.argv.slice(2);
// The reader may stop early, as `head` does.
process.stdout.on("error", () => {});
run(args).then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    if (args.includes("--json")) console.log(JSON.stringify({ error: errorMessage(error) }));
    console.error(printable(errorMessage(error)));
    process.exitCode = 2;
  },
);
