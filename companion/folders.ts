// Keptlog's folders. They lie beside the companion's own, which the companion can find although a browser passes it no
// environment variables.

import { dirname, join } from "node:path";
import { BRIEFS_FOLDER } from "../lib/transcript/brief-file";

export const COMPANION_FOLDER = "keptlog-companion";
export const COMMAND_FOLDER = "command";

export interface Folders {
  companion: string;
  /** Holds all of the following. */
  data: string;
  backups: string;
  /** Has a socket and a description for each running companion. */
  running: string;
  chromeExtension: string;
  firefoxPackage: string;
  /** Lists what `keptlog setup` changed in other programs' settings. */
  changedSettings: string;
  /** The copy of the `keptlog` command that agents run. */
  command: string;
  briefs: string;
  /** Notes what the hook has told the user in each session. */
  notices: string;
}

export function foldersBeside(companion: string): Folders {
  const data = join(dirname(companion), "keptlog");
  return {
    companion,
    data,
    backups: join(data, "backups"),
    running: join(data, "running"),
    chromeExtension: join(data, "extension"),
    firefoxPackage: join(data, "keptlog.xpi"),
    changedSettings: join(data, "changed-settings.json"),
    command: join(data, COMMAND_FOLDER),
    briefs: join(data, BRIEFS_FOLDER),
    notices: join(data, "notices"),
  };
}
