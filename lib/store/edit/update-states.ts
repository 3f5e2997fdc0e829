// Updates the stored states of messages after a change of the settings or of the server, a few sessions at a time.

import { needsStateUpdate } from "../../delivery/model/message-state";
import { recordedCount } from "../../transcript/counts";
import type { SessionId } from "../../transcript/ids";
import type { Database } from "../core/database";
import { deleteMeta, readConfig } from "../core/meta";
import { getSessions, newestSessionIds } from "../core/sessions";
import { editSessions } from "./edit";

const PER_TRANSACTION = { sessions: 100, messages: 1000 };

/** Updates the first of these sessions in one transaction, and resolves with how many it checked and updated. */
export async function updateFirstStates(
  db: Database,
  ids: SessionId[],
  now: number,
): Promise<{ checked: number; updated: number }> {
  const page = ids.slice(0, PER_TRANSACTION.sessions);
  const [config, sessions] = await Promise.all([readConfig(db), getSessions(db, page)]);
  const outdated = sessions.filter((session) => needsStateUpdate(session, config));
  let messages = 0;
  const next = outdated.find(
    ({ counts }, i) => (messages += recordedCount(counts)) > PER_TRANSACTION.messages && i > 0,
  );
  const taken = (next ? outdated.slice(0, outdated.indexOf(next)) : outdated).map(({ id }) => id);
  if (taken.length > 0) await editSessions(db, taken, now, () => {});
  return { checked: next ? page.indexOf(next.id) : page.length, updated: taken.length };
}

/** The state updater does the rest in the background. */
export async function updateNewestStates(db: Database, now: number): Promise<void> {
  // The settings may be changed back before the job has seen them.
  await deleteMeta(db, "statesFor");
  await updateFirstStates(db, await newestSessionIds(db, PER_TRANSACTION.sessions), now);
}
