// Copies the command out of the package, for agents to run. npm may move or clear the package, and an agent's PATH may
// lack both it and Node.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeIfChanged } from "../../files";
import type { Folders } from "../../folders";
import { posixLauncher, quotedForShell } from "../../install/launcher";
import type { Machine } from "../../install/systems";

const PROGRAM = "keptlog.cjs";
const LAUNCHER = "keptlog";
export const OPENCODE_PLUGIN = "opencode-plugin.cjs";

export interface PlacedCommand {
  /** The program and its first arguments. */
  words: string[];
  /** The same, for a shell. */
  line: string;
}

/** On Windows an agent may use Bash, cmd or PowerShell, and cannot start a batch file without one. */
export function placedCommand({ platform }: Machine, { command }: Folders): PlacedCommand {
  const [program, launcher] = [join(command, PROGRAM), join(command, LAUNCHER)];
  if (platform !== "win32") return { words: [launcher], line: quotedForShell(launcher) };
  return { words: [process.execPath, program], line: `node "${program.replaceAll("\\", "/")}"` };
}

/** `builds` is the package's folder with the built command. */
export function placeCommand({ platform }: Machine, { command }: Folders, builds: string): void {
  for (const name of readdirSync(builds).filter((file) => file.endsWith(".cjs")))
    writeIfChanged(join(command, name), readFileSync(join(builds, name)));
  if (platform !== "win32")
    writeIfChanged(join(command, LAUNCHER), posixLauncher(process.execPath, join(command, PROGRAM)), 0o755);
}
