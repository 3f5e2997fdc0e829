// Where OpenCode and OpenViking keep their files.

import { join } from "node:path";
import type { Machine } from "../install/systems";

/** OpenCode uses these folders on every system. */
export const openCodeFolders = ({ home, env }: Machine): Record<"config" | "data" | "state", string> => ({
  config: join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
  data: join(env.XDG_DATA_HOME || join(home, ".local/share"), "opencode"),
  state: join(env.XDG_STATE_HOME || join(home, ".local/state"), "opencode"),
});

export const openVikingFolder = ({ home }: Machine): string => join(home, ".openviking");

/** The settings of OpenViking's command line, which its plugins read too. */
export const clientSettingsFile = (machine: Machine): string =>
  machine.env.OPENVIKING_CLI_CONFIG_FILE || join(openVikingFolder(machine), "ovcli.conf");

/** How the settings of Claude Code and Codex name OpenViking's plugin. The name of its marketplace follows. */
export const PLUGIN_ID_START = "openviking-memory@";
