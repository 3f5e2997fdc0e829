// Where a session's work was done. Sums are stored by place, and joined into projects when they are read.

import { homeOf } from "../privacy/projects";
import type { Config } from "../settings/settings";
import type { Session } from "../transcript/records";

/** As much of a session as tells its project. Which that is can change later, as the engine tells of more. */
export type Place = [directory: string, projectId: string];

export const placeOf = ({ directory, about }: Session): Place => [directory, about?.projectId ?? ""];

/** Returns a function that tells the project of a place. Many totals share each place. */
export function createHomes(config: Config): (total: { place: Place }) => string {
  const homes = new Map<string, string>();
  return ({ place: [directory, projectId] }) => {
    const key = `${directory}\n${projectId}`;
    if (!homes.has(key)) homes.set(key, homeOf({ directory, about: { projectId } }, config));
    return homes.get(key) ?? "";
  };
}
