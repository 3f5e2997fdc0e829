// What the companion is built with, and what its install has written down.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { JournalPlace } from "../lib/sources/journal";

export interface Place extends JournalPlace {
  format: string;
  agent: string;
}

/** `scripts/build-companion.ts` puts it in. */
declare const BUILT_WITH: { version: string; firefoxId: string; places: Place[] };

export const { version: VERSION, firefoxId: FIREFOX_ID, places: PLACES } = BUILT_WITH;

export const SETUP_FILE = "setup.json";

export interface Setup {
  /** The first time. */
  installedAt: number;
  /** The extensions in Chrome and Chromium that it answers. In Firefox there is only one id. */
  chromiumIds: string[];
  /** Further user data folders. */
  profiles: string[];
  /** By format. A browser does not hand on the variables of a shell, so they are looked at when it is installed. */
  folders: Record<string, string>;
}

export const readSetup = (folder: string): Setup => JSON.parse(readFileSync(join(folder, SETUP_FILE), "utf8"));
