// The settings that hold once a backup has been restored.
import type { Config, Settings } from "./settings";

const union = (ours: string[], theirs: string[]): string[] => [...new Set([...ours, ...theirs])];

/** Whatever either side holds back stays held back. */
export const privacyOfBoth = (
  ours: Settings,
  theirs: Settings,
): Pick<Settings, "maskPatterns" | "localProjects" | "sendToolOutput" | "paused"> => ({
  maskPatterns: union(ours.maskPatterns, theirs.maskPatterns),
  localProjects: union(ours.localProjects, theirs.localProjects),
  sendToolOutput: ours.sendToolOutput && theirs.sendToolOutput,
  paused: ours.paused || theirs.paused,
});

/** This install carries on from the backup's. A memory server that is connected here stays so. */
export function configAfterRestore(ours: Config, theirs: Config, withSettings: boolean): Config {
  const settings = { ...(withSettings ? theirs : ours).settings, ...privacyOfBoth(ours.settings, theirs.settings) };
  return {
    installedAt: Math.min(ours.installedAt, theirs.installedAt),
    settings,
    connection: ours.connection ?? (withSettings ? theirs.connection : null),
  };
}
