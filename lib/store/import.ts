// Writing sessions that were read from a file.

import type { FileSession } from "../sources/source";
import { isAudible, titleOf } from "../transcript/records";
import type { Database } from "./database";
import type { Imported } from "./draft/apply-patches";
import { applySession } from "./draft/apply-read";
import type { Revival } from "./edit";
import { transact } from "./edit";
import type { Edited } from "./edit-transcripts";
import { editTranscripts } from "./edit-transcripts";
import { messagesById } from "./messages";
import { recordPage } from "./record";
import { getSession } from "./sessions";
import { slices } from "./slices";

const PAGE = 500;

export interface ImportOptions {
  now: number;
  revives: Revival;
}

async function importSession(
  db: Database,
  { session, rebuilt, messages }: FileSession,
  { now, revives }: ImportOptions,
  onPage: (messages: number) => void,
): Promise<Imported> {
  const result = { sessionId: session.id, added: 0, updated: 0, unchanged: 0, deleted: 0 };
  const describe = (): Promise<Edited> =>
    editTranscripts(db, { sessionIds: [session.id], revives }, now, (draft) => {
      if (!rebuilt || !draft.sessions.get(session.id)?.about) applySession(draft, session, 0);
    });
  const { sessionIds } = await describe();
  for (const page of slices(messages, PAGE)) {
    await transact(db, async () => {
      const ids = [...new Set(page.filter(isAudible).map(({ id }) => id))];
      const held = await messagesById(db, session.id, ids);
      const { removed } = await recordPage(
        db,
        { sessionId: session.id, messages: page, source: "file", readAt: 0 },
        now,
        { revives },
      );
      const after = await messagesById(
        db,
        session.id,
        held.map(({ id }) => id),
      );
      const updated = held.filter(({ version }, i) => after[i]?.version !== version).length;
      const { deleted = 0, ofParent = 0 } = removed.get(session.id) ?? {};
      result.added += ids.length - held.length - deleted - ofParent;
      result.deleted += deleted;
      result.updated += updated;
      result.unchanged += held.length - updated;
    });
    onPage(page.length);
  }
  // A deleted session comes back only with a new message.
  if (sessionIds.length === 0) await describe();
  const stored = await getSession(db, session.id);
  return { ...result, title: stored && titleOf(stored) };
}

/** `onProgress` is told the share that has been written. */
export async function importSessions(
  db: Database,
  sessions: FileSession[],
  options: ImportOptions,
  onProgress: (share: number) => void,
): Promise<Imported[]> {
  const total = sessions.reduce((sum, { messages }) => sum + messages.length, 0);
  let done = 0;
  const onPage = (messages: number): void => {
    done += messages;
    onProgress(done / total);
  };
  const results: Imported[] = [];
  for (const session of sessions) results.push(await importSession(db, session, options, onPage));
  return results;
}
