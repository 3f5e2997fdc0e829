// A scratch home with the built `keptlog` command. Its "browser" is the whole background, running in this process with
// the real companion and a fake memory server.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { foldersBeside } from "../../companion/folders.ts";
import { companionFolderOn } from "../../companion/install/systems.ts";
import { runningCompanions } from "../../companion/running.ts";
import { getMeta, readConfig } from "../../lib/store/core/meta.ts";
import { running } from "../fakes/running.ts";
import { companionIn, machineIn } from "../rig/companion.ts";
import { scratch, until } from "../rig/process.ts";
import { BUILT_COMMAND, startCommand } from "../rig/tarball.ts";

export function newComputer(name = "it's a home") {
  const home = realpathSync.native(scratch(name));
  const folders = foldersBeside(companionFolderOn(machineIn(home)));
  const computer = {
    home,
    folders,
    start: (args, env, cwd) => startCommand(BUILT_COMMAND, home, args, env, cwd),
    /** Runs the command with nothing to read, as a script does. */
    run(...args) {
      const run = computer.start(args);
      run.type("");
      return run.ended;
    },
    async json(...args) {
      const { code, stdout } = await computer.run(...args, "--json");
      return { code, ...JSON.parse(stdout) };
    },
    write(path, text) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
      return join(home, path);
    },
    read: (path) => readFileSync(join(home, path), "utf8"),
    /** Each file's hash, and with `withTimes` when it was written. Leaves out what a running companion writes. */
    files: (withTimes = false) =>
      Object.fromEntries(
        readdirSync(home, { recursive: true, withFileTypes: true })
          .filter((entry) => entry.isFile())
          .map((entry) => join(entry.parentPath, entry.name))
          .filter((file) => ![folders.running, folders.backups].some((folder) => file.startsWith(folder)))
          .map((file) => [
            relative(home, file).replaceAll(sep, "/"),
            createHash("md5").update(readFileSync(file)).digest("hex") + (withTimes ? statSync(file).mtimeMs : ""),
          ]),
      ),
    /** Resolves once the command can reach it. */
    async openBrowser({ browser = "Chromium", ...options } = {}) {
      const [id] = JSON.parse(readFileSync(join(folders.companion, "setup.json"))).chromiumIds;
      const companion = Object.assign(companionIn(home, id), { browser });
      const k = await running({ listening: false, engines: [], host: { companion }, ...options });
      const { name } = await until("the connection", () => getMeta(k.db, "backup"));
      const own = () => runningCompanions(folders.running).find(({ backup }) => backup === name);
      await until("the socket", own);
      await until("the listing", async () => (await getMeta(k.db, "companion")).folders);
      async function close() {
        k.stop();
        await until("the companion to end", () => !own());
      }
      /** Leaves out the server's id, which the background may learn at any moment. */
      async function connection() {
        const { connection: stored } = await readConfig(k.db);
        return stored && { ...stored, serverId: undefined };
      }
      return { ...k, companion, own, close, connection };
    },
  };
  return computer;
}
