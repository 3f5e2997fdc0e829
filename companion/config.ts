// The constants that the companion is built with, and the settings that its install saves.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { TranscriptLocation } from "../lib/sources/jsonl/reader";

export interface AgentLocation extends TranscriptLocation {
  format: string;
  agent: string;
}

/** Defined by `scripts/build-companion.ts`. */
declare const BUILT_WITH: { version: string; firefoxId: string; locations: AgentLocation[]; abilities: string };

export const { version: VERSION, firefoxId: FIREFOX_ID, locations: AGENT_LOCATIONS, abilities: ABILITIES } = BUILT_WITH;

export const CONFIG_FILE = "setup.json";

/** A further place in which an agent keeps transcripts. */
export interface OtherFolder {
  format: string;
  folder: string;
  /** Who writes there, such as "Claude Desktop" or "Codex in WSL Ubuntu". */
  label: string;
  /** The folder is a desktop app's, and has one folder like the agent's own for each task. */
  isDesktopApp?: boolean;
}

export interface CompanionConfig {
  /** When the companion was first installed. */
  installedAt: number;
  /** The extension ids that may connect. */
  chromiumIds: string[];
  firefoxIds: string[];
  /** The user data folders of additional browsers. */
  profiles: string[];
  /**
   * Each agent's folder, by format. Resolved at install, because a browser does not pass on a shell's environment
   * variables.
   */
  folders: Record<string, string>;
  otherFolders: OtherFolder[];
  /** The user has agreed in `keptlog setup` that agents are given memories and history. */
  hasAgreedToAgents?: boolean;
}

/** An earlier release did not store every field. */
export const readConfig = (folder: string): CompanionConfig => ({
  firefoxIds: [FIREFOX_ID],
  otherFolders: [],
  ...JSON.parse(readFileSync(join(folder, CONFIG_FILE), "utf8")),
});
