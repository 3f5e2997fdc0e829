import type { SessionId } from "../transcript/ids";
import type { Database } from "./database";
import { editSessions } from "./edit";
import { offspringOf } from "./sessions";

/** Keeps a session's forks and subagents local with it, less those that the user has let go. */
export async function keepOffspringLocal(db: Database, id: SessionId, now: number): Promise<void> {
  await editSessions(db, await offspringOf(db, id), now, (session) => {
    session.keepLocal ??= true;
  });
}
