// Writes sessions that were imported from a file.

import type { FileSession } from "../../sources/source";
import { isVisible } from "../../transcript/message";
import { titleOf } from "../../transcript/session";
import { inBatches } from "../core/batches";
import type { Database } from "../core/database";
import { messagesById } from "../core/messages";
import { getSession } from "../core/sessions";
import type { RestoreLevel } from "../edit/edit";
import { editTransaction } from "../edit/edit";
import type { EditResult } from "../edit/edit-transcripts";
import { editTranscripts } from "../edit/edit-transcripts";
import type { ImportResult } from "../recording/apply-patches";
import { applySession } from "../recording/apply-read";
import { recordPage } from "../recording/record-engine";

const PAGE = 500;

export interface ImportOptions {
  now: number;
  restores: RestoreLevel;
}

async function importSession(
  db: Database,
  { session, rebuilt, messages }: FileSession,
  { now, restores }: ImportOptions,
  onPage: (messages: number) => void,
): Promise<ImportResult> {
  const result = { sessionId: session.id, added: 0, updated: 0, unchanged: 0, deleted: 0 };
  const writeMetadata = (): Promise<EditResult> =>
    editTranscripts(db, { sessionIds: [session.id], restores }, now, (draft) => {
      if (!rebuilt || !draft.sessions.get(session.id)?.about) applySession(draft, session, 0);
    });
  const { sessionIds } = await writeMetadata();
  for (const page of inBatches(messages, PAGE)) {
    await editTransaction(db, async () => {
      const ids = [...new Set(page.filter(isVisible).map(({ id }) => id))];
      const existing = await messagesById(db, session.id, ids);
      const { removed } = await recordPage(
        db,
        { sessionId: session.id, messages: page, source: "file", readAt: 0 },
        now,
        { restores },
      );
      const after = await messagesById(
        db,
        session.id,
        existing.map(({ id }) => id),
      );
      const updated = existing.filter(({ version }, i) => after[i]?.version !== version).length;
      const { deleted = 0, ofParent = 0 } = removed.get(session.id) ?? {};
      result.added += ids.length - existing.length - deleted - ofParent;
      result.deleted += deleted;
      result.updated += updated;
      result.unchanged += existing.length - updated;
    });
    onPage(page.length);
  }
  // A deleted session returns only once it has a new message, so its metadata may have been dropped the first time.
  if (sessionIds.length === 0) await writeMetadata();
  const stored = await getSession(db, session.id);
  return { ...result, title: stored && titleOf(stored) };
}

/** `onProgress` receives the fraction that has been written. */
export async function importSessions(
  db: Database,
  sessions: FileSession[],
  options: ImportOptions,
  onProgress: (share: number) => void,
): Promise<ImportResult[]> {
  const total = sessions.reduce((sum, { messages }) => sum + messages.length, 0);
  let done = 0;
  const onPage = (messages: number): void => {
    done += messages;
    onProgress(done / total);
  };
  const results: ImportResult[] = [];
  for (const session of sessions) results.push(await importSession(db, session, options, onPage));
  return results;
}
