// An edit that may add sessions or messages. The same transaction detects copied messages, so that a copy is never
// stored as an original.

import type { LogEntry } from "../../log/codes";
import type { DraftEntry } from "../../transcript/draft-entry";
import type { SessionId } from "../../transcript/ids";
import { byPosition } from "../../transcript/ids";
import type { Message } from "../../transcript/message";
import { firstSpellingProjectId, mergeProjects, withoutLongPathPrefix } from "../../transcript/project";
import type { Session } from "../../transcript/session";
import { foldersOf, isCopy } from "../../transcript/session";
import type { Database } from "../core/database";
import { messagesOf } from "../core/message-ranges";
import { changeConfig } from "../core/meta";
import { getSession } from "../core/sessions";
import type { CopySearch, DroppedCounts } from "../forks/find";
import { findCopies } from "../forks/find";
import { propagateToDescendants } from "../forks/link";
import { inheritedWrapperOf } from "../forks/origins";
import type { Draft } from "./draft";
import type { EditScope } from "./edit";
import { edit, editTransaction } from "./edit";

export interface EditResult {
  logs: LogEntry[];
  /** The ids of the scope's sessions that are stored after the edit. */
  sessionIds: SessionId[];
  /** For each session, the number of messages dropped as deleted by the user, or as a subagent's copy of its parent. */
  removed: Map<SessionId, DroppedCounts>;
}

/** Windows, WSL and editors spell one folder in several ways. Its project is named after the first spelling seen. */
async function noteSpellings(db: Database, { sessions, config }: Draft): Promise<void> {
  const newProjects = [...sessions.values()].flatMap(({ directory }) => {
    const id = firstSpellingProjectId(directory);
    const isNew = id && !config.projects?.some((project) => project.id === id);
    return isNew ? { id, folders: [withoutLongPathPrefix(directory)] } : [];
  });
  if (newProjects.length > 0)
    await changeConfig(db, (stored) => ({ ...stored, projects: mergeProjects(stored.projects ?? [], newProjects) }));
}

/** The fields that a session's forks and subagents inherit, as a string for comparison. */
const inheritedFields = (session: Session | undefined): string =>
  JSON.stringify(
    session?.about && [foldersOf(session), session.keepLocal, session.about.byProgram, inheritedWrapperOf(session)],
  );

/** Drops the log entries of copied messages, which were already logged for the originals. */
async function withoutCopies(db: Database, logs: LogEntry[], id: SessionId, added: Message[]): Promise<LogEntry[]> {
  const session = logs.some(({ sessionId, messageId }) => sessionId === id && messageId) && (await getSession(db, id));
  const copies = new Set(added.flatMap((message) => (session && isCopy(message, session) ? message.id : [])));
  return logs.filter(({ sessionId, messageId = "" }) => sessionId !== id || !copies.has(messageId));
}

/**
 * With `wereStored`, every message in the scope is checked for being a copy, and copies of deleted messages are kept.
 */
export function editTranscripts(
  db: Database,
  scope: EditScope & Pick<CopySearch, "wereStored">,
  now: number,
  change: (draft: Draft) => void,
): Promise<EditResult> {
  const { wereStored, restores } = scope;
  const search = { now, wereStored, keepsDeleted: wereStored || restores === "all" };
  return editTransaction(db, async () => {
    let edited: Draft | undefined;
    const [known, before] = [
      new Set<DraftEntry>(),
      new Map<SessionId, Pick<Session, "about"> & { inherited: string }>(),
    ];
    let logs = await edit(db, scope, now, (draft) => {
      for (const entry of wereStored ? [] : draft.entries.values()) if (entry.message.about) known.add(entry);
      for (const session of draft.sessions.values())
        before.set(session.id, { about: session.about, inherited: inheritedFields(session) });
      change((edited = draft));
    });
    const removed = new Map(
      [...(edited?.skippedAsDeleted ?? [])].map(([id, deleted]) => [id, { deleted, ofParent: 0 }]),
    );
    if (!edited) return { logs, sessionIds: [], removed };
    await noteSpellings(db, edited);
    const newMessages = [...edited.entries.values()]
      .filter((entry) => !known.has(entry) && entry.message.about)
      .map(({ message }) => message);
    const described = [...edited.sessions.values()].filter(({ about }) => about);
    for (const session of described) {
      const [{ id }, earlier] = [session, before.get(session.id)];
      // Messages that arrived before their session's metadata could not be checked for being copies at the time.
      const added =
        earlier && !earlier.about
          ? await messagesOf(db, id)
          : newMessages.filter(({ sessionId }) => sessionId === id).sort(byPosition);
      if (added.length > 0) {
        const { deleted, ofParent } = await findCopies(db, session, added, search);
        removed.set(id, { deleted: deleted + (removed.get(id)?.deleted ?? 0), ofParent });
        logs = await withoutCopies(db, logs, id, added);
      }
    }
    const changed = described.filter(
      (session) => wereStored || before.get(session.id)?.inherited !== inheritedFields(session),
    );
    for (const { id } of changed) await propagateToDescendants(db, id, now);
    return { logs, sessionIds: [...edited.sessions.keys()], removed };
  });
}
