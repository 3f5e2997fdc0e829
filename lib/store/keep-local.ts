import type { SessionId } from "../transcript/ids";
import type { Database } from "./database";
import { editSessions } from "./edit";
import { offspringOf } from "./sessions";

/** Keeps the forks and subagents of these sessions local with them, less those that the user has let go. */
export async function keepOffspringLocal(db: Database, ids: SessionId[], now: number): Promise<void> {
  await editSessions(db, await offspringOf(db, ...ids), now, (session) => {
    session.keepLocal ??= true;
  });
}
