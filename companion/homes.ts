// The folders that the companion reads transcripts from.

import { hash64 } from "../lib/transcript/hash";
import { AGENT_LOCATIONS, type AgentLocation, type CompanionConfig } from "./config";

export interface AgentHome extends AgentLocation {
  /** The folder on this machine. */
  root: string;
  /** Begins the path of each of its files, so that two folders of one agent differ. Empty for the agent's own folder. */
  prefix: string;
  /** Who writes there. Absent for the agent's own folder. */
  label?: string;
}

function inDesktopApp({ desktopApp, transcripts, titles }: AgentLocation): Partial<AgentLocation> {
  const nested = (paths: string[][]): string[][] =>
    (desktopApp?.homes ?? []).flatMap((home) => paths.map((path) => [...home, ...path]));
  return { transcripts: nested(transcripts), titles: nested(titles) };
}

export const homesOf = ({ folders, otherFolders }: CompanionConfig): AgentHome[] =>
  AGENT_LOCATIONS.flatMap((location) => {
    const others = otherFolders
      .filter(({ format }) => format === location.format)
      .map(
        ({ folder, label, isDesktopApp }): AgentHome => ({
          ...location,
          ...(isDesktopApp && inDesktopApp(location)),
          // Those agents run in a virtual machine, whose process ids mean nothing here.
          runs: [],
          root: folder,
          prefix: `@${hash64(folder)}/`,
          label,
        }),
      );
    const root = folders[location.format];
    return root ? [{ ...location, root, prefix: "" }, ...others] : others;
  });
