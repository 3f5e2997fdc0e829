// Chooses the sessions that the retention limits remove. A session and its subagents are removed together or not at
// all.

import type { Settings } from "../../settings/settings";
import { addCounts, type Counts, zeroCounts } from "../../transcript/counts";
import type { SessionId } from "../../transcript/ids";
import { isStarred, type Session } from "../../transcript/session";

const DAY_MS = 86_400_000;

export type RetentionLimits = Pick<Settings, "keepDays" | "keepSessions">;

/** A session followed by its subagents. */
export type Family = [Session, ...Session[]];

export const hasLimits = ({ keepDays, keepSessions }: RetentionLimits): boolean => keepDays > 0 || keepSessions > 0;

/**
 * Whether a session must never be pruned. An unread session counts, because it may have pending messages that we have
 * not seen.
 */
export const isProtected = (session: Session): boolean =>
  session.counts.pending > 0 ||
  isStarred(session) ||
  session.busyOn !== undefined ||
  session.unreadSince !== undefined ||
  !!session.withdrawing ||
  !!session.foreignRows ||
  !!session.soleCopy;

export const lastActive = (family: readonly Session[]): number =>
  family.reduce((latest, session) => Math.max(latest, session.activeAt), 0);

export function sumCounts(sessions: readonly Session[]): Counts {
  const sum = zeroCounts();
  for (const { counts } of sessions) addCounts(sum, counts, 1);
  return sum;
}

/** Most recently active first. A subagent whose parent is not recorded forms its own family. */
function families(sessions: readonly Session[]): Family[] {
  const ids = new Set(sessions.map((session) => session.id));
  const children = new Map<SessionId, Session[]>();
  const found: Family[] = [];
  for (const session of sessions.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
    const { parentId } = session;
    if (!parentId || !ids.has(parentId)) found.push([session]);
    else if (!children.get(parentId)?.push(session)) children.set(parentId, [session]);
  }
  for (const family of found) for (const { id } of family) family.push(...(children.get(id) ?? []));
  return found.sort((a, b) => lastActive(b) - lastActive(a));
}

/** Protected families count towards `keepSessions`, and are kept even if they exceed it. */
export function chooseToPrune(
  sessions: readonly Session[],
  { keepDays, keepSessions }: RetentionLimits,
  now: number,
): Family[] {
  return families(sessions).filter((family, rank) => {
    const tooMany = keepSessions > 0 && rank >= keepSessions;
    const tooOld = keepDays > 0 && lastActive(family) < now - keepDays * DAY_MS;
    return (tooMany || tooOld) && !family.some(isProtected);
  });
}
