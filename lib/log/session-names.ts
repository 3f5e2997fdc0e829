// What a session is called where it stands among others. A subagent counts under its parent.
import type { SessionId } from "../transcript/ids";
import { type Session, titleOf } from "../transcript/records";

export interface SessionName {
  /** Its own id and title, and then those of its parents, at any depth. */
  line: { id: SessionId; title: string }[];
  /** That of the session which the user began. */
  title: string;
  /** Its own title, if it is a subagent. */
  subagent?: string;
}

export type SessionNames = ReadonlyMap<string, SessionName>;

export function nameOf(session: Session, all: ReadonlyMap<SessionId, Session>): SessionName {
  const line = new Set([session]);
  for (const { parentId } of line) {
    const parent = parentId && all.get(parentId);
    if (parent) line.add(parent);
  }
  const titled = [...line].map((one) => ({ id: one.id, title: titleOf(one) }));
  const subagent = session.parentId && titleOf(session);
  return { line: titled, title: titled.at(-1)?.title ?? titleOf(session), subagent };
}

export function namesOf(sessions: readonly Session[]): SessionNames {
  const all = new Map(sessions.map((session) => [session.id, session]));
  return new Map(sessions.map((session) => [session.id, nameOf(session, all)]));
}

export const fullName = ({ line, title, subagent }: SessionName): string =>
  line.length > 1 ? `${title} › ${subagent}` : title;
