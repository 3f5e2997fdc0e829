// An edit that may add sessions or messages. The same transaction finds the copies among them, so that none is ever
// stored as its session's own.

import type { LogEntry } from "../log/codes";
import type { Entry } from "../transcript/entry";
import type { SessionId } from "../transcript/ids";
import { byPosition } from "../transcript/ids";
import { mergeProjects, spellingIdOf, withoutLongPathPrefix } from "../transcript/project";
import type { Message, Session } from "../transcript/records";
import { foldersOf, isCopy } from "../transcript/records";
import type { Database } from "./database";
import type { Draft } from "./draft/draft";
import type { Scope } from "./edit";
import { edit, transact } from "./edit";
import type { CopySearch, Removed } from "./forks/find";
import { findCopies } from "./forks/find";
import { passOn } from "./forks/link";
import { inheritedWrapperOf } from "./forks/origins";
import { messagesOf } from "./messages";
import { changeConfig } from "./meta";
import { getSession } from "./sessions";

export interface Edited {
  logs: LogEntry[];
  /** Those of the scope that are stored. */
  sessionIds: SessionId[];
  /** By session: messages that the user had deleted, and a subagent's copy of its parent's. */
  removed: Map<SessionId, Removed>;
}

/** Windows, WSL and editors spell one folder in several ways. Its project goes by the first. */
async function noteSpellings(db: Database, { sessions, config }: Draft): Promise<void> {
  const met = [...sessions.values()].flatMap(({ directory }) => {
    const id = spellingIdOf(directory);
    const isNew = id && !config.projects?.some((project) => project.id === id);
    return isNew ? { id, folders: [withoutLongPathPrefix(directory)] } : [];
  });
  if (met.length > 0)
    await changeConfig(db, (stored) => ({ ...stored, projects: mergeProjects(stored.projects ?? [], met) }));
}

/** What its offspring inherit. */
const inheritedFrom = (session: Session | undefined): string =>
  JSON.stringify(
    session?.about && [foldersOf(session), session.keepLocal, session.about.byProgram, inheritedWrapperOf(session)],
  );

/** A copy's failures were logged in its origin. */
async function withoutCopies(db: Database, logs: LogEntry[], id: SessionId, added: Message[]): Promise<LogEntry[]> {
  const session = logs.some(({ sessionId, messageId }) => sessionId === id && messageId) && (await getSession(db, id));
  const copies = new Set(added.flatMap((message) => (session && isCopy(message, session) ? message.id : [])));
  return logs.filter(({ sessionId, messageId = "" }) => sessionId !== id || !copies.has(messageId));
}

/** With `wereStored`, all of the scope's messages count as added, and nothing deleted is looked for. */
export function editTranscripts(
  db: Database,
  scope: Scope & Pick<CopySearch, "wereStored">,
  now: number,
  change: (draft: Draft) => void,
): Promise<Edited> {
  const { wereStored, revives } = scope;
  const search = { now, wereStored, keepsDeleted: wereStored || revives === "all" };
  return transact(db, async () => {
    let edited: Draft | undefined;
    const [known, before] = [new Set<Entry>(), new Map<SessionId, Pick<Session, "about"> & { inherited: string }>()];
    let logs = await edit(db, scope, now, (draft) => {
      for (const entry of wereStored ? [] : draft.entries.values()) if (entry.message.about) known.add(entry);
      for (const session of draft.sessions.values())
        before.set(session.id, { about: session.about, inherited: inheritedFrom(session) });
      change((edited = draft));
    });
    const removed = new Map([...(edited?.leftOut ?? [])].map(([id, deleted]) => [id, { deleted, ofParent: 0 }]));
    if (!edited) return { logs, sessionIds: [], removed };
    await noteSpellings(db, edited);
    const news = [...edited.entries.values()]
      .filter((entry) => !known.has(entry) && entry.message.about)
      .map(({ message }) => message);
    const described = [...edited.sessions.values()].filter(({ about }) => about);
    for (const session of described) {
      const [{ id }, earlier] = [session, before.get(session.id)];
      // Messages that came before their session was described could not be told from copies.
      const added =
        earlier && !earlier.about
          ? await messagesOf(db, id)
          : news.filter(({ sessionId }) => sessionId === id).sort(byPosition);
      if (added.length > 0) {
        const { deleted, ofParent } = await findCopies(db, session, added, search);
        removed.set(id, { deleted: deleted + (removed.get(id)?.deleted ?? 0), ofParent });
        logs = await withoutCopies(db, logs, id, added);
      }
    }
    const changed = described.filter(
      (session) => wereStored || before.get(session.id)?.inherited !== inheritedFrom(session),
    );
    for (const { id } of changed) await passOn(db, id, now);
    return { logs, sessionIds: [...edited.sessions.keys()], removed };
  });
}
