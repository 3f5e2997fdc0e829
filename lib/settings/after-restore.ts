// Computes the settings that apply during and after the restore of a backup.
import { isWithin, mergeProjects } from "../transcript/project";
import { isSameServer, knownConnections, otherConnections } from "./connections";
import type { Config, Connection, Settings } from "./settings";

const union = (ours: string[], theirs: string[]): string[] => [...new Set([...ours, ...theirs])];

function chosenByBoth(ours: Settings, theirs: Settings): string[] {
  if (!ours.onlyChosen || !theirs.onlyChosen) return (theirs.onlyChosen ? theirs : ours).chosenProjects;
  const within = (some: Settings, others: Settings): string[] =>
    some.chosenProjects.filter((folder) => others.chosenProjects.some((other) => isWithin(folder, other)));
  return union(within(ours, theirs), within(theirs, ours));
}

/** A wrapper counts as a program's if either side says so. */
function wrappersOfBoth(ours: Settings, theirs: Settings): Settings["wrappers"] {
  const all = [...ours.wrappers, ...theirs.wrappers];
  const isTyped = (name: string): boolean => all.every((other) => other.name !== name || other.isTyped);
  return [...new Set(all.map(({ name }) => name))].map((name) => ({ name, isTyped: isTyped(name) }));
}

/** Combines two sets of privacy settings, so that whatever either keeps private stays private. */
const privacyOfBoth = (ours: Settings, theirs: Settings): Partial<Settings> => ({
  maskPatterns: union(ours.maskPatterns, theirs.maskPatterns),
  vaultWords: union(ours.vaultWords, theirs.vaultWords),
  localProjects: union(ours.localProjects, theirs.localProjects),
  onlyChosen: ours.onlyChosen || theirs.onlyChosen,
  chosenProjects: chosenByBoth(ours, theirs),
  sendToolOutput: ours.sendToolOutput && theirs.sendToolOutput,
  sendSubagents: ours.sendSubagents && theirs.sendSubagents,
  wrappers: wrappersOfBoth(ours, theirs),
  answersAgents: theirs.answersAgents === false ? false : ours.answersAgents,
  paused: ours.paused || theirs.paused,
  // These show text on the desktop, and probe ports that the user did not configure.
  notify: ours.notify && theirs.notify,
  noticeUnpaired: ours.noticeUnpaired && theirs.noticeUnpaired,
});

/** Must apply before the first row is restored, because a restored message can be flushed at once. */
export const configDuringRestore = (ours: Config, theirs: Config): Config => ({
  ...ours,
  settings: { ...ours.settings, ...privacyOfBoth(ours.settings, theirs.settings) },
  projects: mergeProjects(theirs.projects ?? [], ours.projects ?? []),
});

/** This install continues from the backup's. A memory server that is already connected stays connected. */
export function configAfterRestore(ours: Config, theirs: Config, withSettings: boolean): Config {
  const known = [...knownConnections(ours), ...knownConnections(theirs)];
  const withLatestStart = (one: Connection): Connection => ({
    ...one,
    sendFrom: Math.max(...known.filter((other) => isSameServer(one, other)).map(({ sendFrom }) => sendFrom)),
  });
  const wanted = ours.connection ?? (withSettings ? theirs.connection : null);
  const connection = wanted && withLatestStart(wanted);
  return {
    ...configDuringRestore(ours, theirs),
    installedAt: Math.min(ours.installedAt, theirs.installedAt),
    settings: { ...(withSettings ? theirs : ours).settings, ...privacyOfBoth(ours.settings, theirs.settings) },
    connection,
    former: otherConnections(connection, known).map(withLatestStart),
  };
}
