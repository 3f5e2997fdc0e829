// The constants that the companion is built with, and the settings that its install saves.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { TranscriptLocation } from "../lib/sources/jsonl/reader";

export interface AgentLocation extends TranscriptLocation {
  format: string;
  agent: string;
}

/** Defined by `scripts/build-companion.ts`. */
declare const BUILT_WITH: { version: string; firefoxId: string; locations: AgentLocation[] };

export const { version: VERSION, firefoxId: FIREFOX_ID, locations: AGENT_LOCATIONS } = BUILT_WITH;

export const SETUP_FILE = "setup.json";

export interface Setup {
  /** When the companion was first installed. */
  installedAt: number;
  /** The Chromium extension ids that may connect. In Firefox the id is fixed. */
  chromiumIds: string[];
  /** The user data folders of additional browsers. */
  profiles: string[];
  /**
   * Each agent's folder, by format. Resolved at install, because a browser does not pass on a shell's environment
   * variables.
   */
  folders: Record<string, string>;
}

export const readSetup = (folder: string): Setup => JSON.parse(readFileSync(join(folder, SETUP_FILE), "utf8"));
