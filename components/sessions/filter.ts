// Which sessions the list's filters let through.

import * as v from "valibot";
import { parseMoment } from "../../lib/query/keys";
import { toComparable } from "../../lib/query/syntax";
import { agentOf } from "../../lib/sources/registry";
import { isStarred, type Session, titleOf } from "../../lib/transcript/session";

export const SESSION_STATES = {
  pending: (session: Session) => session.counts.pending > 0,
  committed: (session: Session) => session.counts.committed > 0 && session.counts.pending === 0,
  "not sent": (session: Session) => session.counts.committed + session.counts.pending === 0,
  running: (session: Session) => session.busyOn !== undefined,
  starred: (session: Session) => isStarred(session),
  archived: (session: Session) => !!session.about?.archived,
  deleted: (session: Session) => session.deletedAt !== undefined,
};

export const SessionFilterSchema = v.object({
  /** Words of the title or the branch. */
  title: v.string(),
  project: v.string(),
  model: v.string(),
  agent: v.string(),
  state: v.string(),
  /** An age, such as `7d`. */
  since: v.string(),
  errors: v.boolean(),
  starred: v.boolean(),
});
export type SessionFilter = v.InferOutput<typeof SessionFilterSchema>;

export const ALL_SESSIONS: SessionFilter = {
  title: "",
  project: "",
  model: "",
  agent: "",
  state: "",
  since: "",
  errors: false,
  starred: false,
};

export const isFiltered = (filter: SessionFilter): boolean => Object.values(filter).some(Boolean);

/** Returns the folder by which a session's project is named. */
export type ProjectFolderOf = (session: Session) => string;

const hasErrors = (session: Session): boolean => session.counts.failed > 0 || session.lastError !== undefined;

export function filterSessions(
  sessions: readonly Session[],
  filter: SessionFilter,
  now: number,
  projectFolderOf: ProjectFolderOf,
): Session[] {
  const since = parseMoment(filter.since, now) ?? 0;
  const words = toComparable(filter.title).split(/\s+/).filter(Boolean);
  const inState = Object.entries(SESSION_STATES).find(([name]) => name === filter.state)?.[1] ?? (() => true);
  return sessions.filter(
    (session) =>
      session.activeAt >= since &&
      (!filter.project || projectFolderOf(session) === filter.project) &&
      (!filter.agent || agentOf(session.format) === filter.agent) &&
      (!filter.starred || isStarred(session)) &&
      (!filter.model || session.models.includes(filter.model)) &&
      (!filter.errors || hasErrors(session)) &&
      inState(session) &&
      words.every((word) => toComparable(`${titleOf(session)} ${session.about?.branch ?? ""}`).includes(word)),
  );
}
