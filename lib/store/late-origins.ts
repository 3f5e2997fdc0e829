// Journals are read in any order, so a fork or a subagent may be stored before the session that it came from.

import * as v from "valibot";
import { JournalSessionSchema } from "../sources/journal-session";
import { sessionFrom } from "../sources/registry";
import { foldersOf, isForkCopy, noteMovedFrom, type Session } from "../transcript/records";
import type { Database } from "./database";
import { describeSession } from "./draft/notes";
import { editSessions } from "./edit";
import { messagesById } from "./messages";
import { offspringOf } from "./sessions";
import { messagesFrom } from "./window";

/** More messages than a session can end with that have no answer. */
const UNANSWERED = 50;

/** An agent may mark only the answers that a fork copies. The rest are known by their ids, which the origin has too. */
async function findUnmarkedCopies(db: Database, fork: Session, now: number): Promise<void> {
  const { id, format = "", about } = fork;
  if (!about?.fork?.ofId) return;
  const first = await messagesFrom(db, id, { order: about.created, id: "" }, UNANSWERED);
  const ids = first.flatMap((message) => (isForkCopy(message, fork) ? [] : message.id));
  const originals = await messagesById(db, about.fork.ofId, ids);
  if (originals.length === 0) return;
  const forkedAt = Math.max(...originals.map(({ created }) => created)) + 1;
  await editSessions(db, [id], now, (session, draft) => {
    const info = { ...v.parse(JournalSessionSchema, session.info), forkedAt };
    describeSession(draft, session, sessionFrom(id, format, info));
  });
}

async function passOnPrivacy(db: Database, origin: Session, now: number): Promise<void> {
  const [, ...offspring] = await offspringOf(db, origin.id);
  if (offspring.length === 0) return;
  await editSessions(db, offspring, now, (session) => {
    if (origin.keepLocal) session.keepLocal ??= true;
    for (const folder of foldersOf(origin)) if (folder !== session.directory) noteMovedFrom(session, folder);
  });
}

/** Tells the offspring of sessions that have just been written what is new about those. */
export async function passOn(db: Database, before: Session[], after: Session[], now: number): Promise<void> {
  const known = new Map(before.map((session) => [session.id, session]));
  for (const session of after) {
    const earlier = known.get(session.id);
    if (!earlier || foldersOf(earlier).length < foldersOf(session).length) await passOnPrivacy(db, session, now);
    if (earlier?.last?.id === session.last?.id) continue;
    const children = await db.sessions.where("origins").equals(session.id).toArray();
    for (const fork of [session, ...children].filter(({ about }) => about?.fork?.ofId))
      await findUnmarkedCopies(db, fork, now);
  }
}
