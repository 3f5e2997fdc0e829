// Decides which history an agent may be given. What an agent reads goes to its model's provider, so these are the rules
// for sending, except that age is no reason to withhold anything. The agent is also kept to its own project.

import type { Config } from "../settings/settings";
import type { Message } from "../transcript/message";
import { aliasesOf, isWithin, normaliseFolder } from "../transcript/project";
import type { Session } from "../transcript/session";
import { allLocalReasons, isAutomaticReason, isPrivate, undecidedWrapperOf, whyPrivacyIsUnresolved } from "./local";
import { isChosenProject, projectFolderOf, projectOf, type SessionLocation } from "./projects";

export const locationAt = (directory: string): SessionLocation => ({ about: null, directory });

/** A session that has also worked in another project has that project's history, so it belongs to neither. */
export function isInProjectAt(folder: string, session: SessionLocation, config: Config): boolean {
  const homes = [projectFolderOf(locationAt(folder), config), ...aliasesOf(folder, config.projects ?? [])];
  const isHome = (place: SessionLocation): boolean =>
    homes.some((home) => normaliseFolder(home) === normaliseFolder(projectFolderOf(place, config)));
  const isPlainSubfolder = (place: SessionLocation): boolean =>
    !projectOf(place, config)?.root && homes.some((home) => isWithin(place.directory, home));
  const places = [session, ...(session.movedFrom ?? []).map(locationAt)];
  return places.some(isHome) && places.every((place) => isHome(place) || isPlainSubfolder(place));
}

/** Whether the session is in the project of an agent that works in `folder`, or in one that the user has shared. */
export const isInReach = (folder: string, session: SessionLocation, config: Config): boolean =>
  session.directory !== "" &&
  (isInProjectAt(folder, session, config) || isChosenProject(config.settings.sharedProjects, session, config));

/** Like `isInReach`, for any one of the folders that the session has been in. */
export const hasWorkedInReach = (folder: string, session: SessionLocation, config: Config): boolean =>
  [{ ...session, movedFrom: [] }, ...(session.movedFrom ?? []).map(locationAt)].some((place) =>
    isInReach(folder, place, config),
  );

/** Whether no agent may be given anything of the session, whatever its project. */
export const isWithheldFromAgents = (session: Session, config: Config): boolean =>
  isPrivate(session, config) || !!session.deletedAt || !!whyPrivacyIsUnresolved(session, config);

/** For a session that is not withheld as a whole. "Send anyway" is about the memory server, so it changes nothing here. */
export function whyMessageIsWithheld(message: Message, session: Session, config: Config): string | undefined {
  if (message.choice === "skip") return "skipped by you";
  if (undecidedWrapperOf(message, session, config)) return "perhaps written by a program";
  // It may end in half of a secret.
  if (message.unfinished && message.streams.length > 0) return "still being written";
  return allLocalReasons(message, session, config).find((reason) => !isAutomaticReason(reason));
}
