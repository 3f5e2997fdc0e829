// The names of sessions in lists and logs. A subagent is named after its parent.
import type { SessionId } from "./ids";
import { type Session, titleOf } from "./session";

export interface SessionName {
  /** The session's own id and title, followed by those of its parents. */
  ancestry: { id: SessionId; title: string }[];
  /** The title of the top-level session. */
  title: string;
  /** The session's own title, if it is a subagent. */
  subagent?: string;
}

export type SessionNames = ReadonlyMap<string, SessionName>;

export function sessionNameOf(session: Session, all: ReadonlyMap<SessionId, Session>): SessionName {
  const ancestry = new Set([session]);
  for (const { parentId } of ancestry) {
    const parent = parentId && all.get(parentId);
    if (parent) ancestry.add(parent);
  }
  const titled = [...ancestry].map((one) => ({ id: one.id, title: titleOf(one) }));
  const subagent = session.parentId && titleOf(session);
  return { ancestry: titled, title: titled.at(-1)?.title ?? titleOf(session), subagent };
}

export function sessionNamesOf(sessions: readonly Session[]): SessionNames {
  const all = new Map(sessions.map((session) => [session.id, session]));
  return new Map(sessions.map((session) => [session.id, sessionNameOf(session, all)]));
}

export const fullName = ({ ancestry, title, subagent }: SessionName): string =>
  ancestry.length > 1 ? `${title} › ${subagent}` : title;
