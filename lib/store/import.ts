// Writing sessions that were read from a file.

import type { FileSession } from "../sources/source";
import { isAudible, titleOf } from "../transcript/records";
import type { Database } from "./database";
import type { Imported } from "./draft/apply-patches";
import { applySession } from "./draft/apply-read";
import { edit, transact } from "./edit";
import { messagesById } from "./messages";
import { recordPage } from "./record";
import { slices } from "./slices";

const PAGE = 500;

async function importSession(
  db: Database,
  { session, rebuilt, messages }: FileSession,
  now: number,
  onPage: (messages: number) => void,
): Promise<Imported> {
  const result = { sessionId: session.id, title: "", added: 0, updated: 0, unchanged: 0 };
  await edit(db, { sessionIds: [session.id], revives: true }, now, (draft) => {
    const known = draft.sessions.get(session.id);
    result.title = titleOf(known?.about && rebuilt ? known : applySession(draft, session, 0));
  });
  for (const page of slices(messages, PAGE)) {
    await transact(db, async () => {
      const ids = [...new Set(page.filter(isAudible).map(({ id }) => id))];
      const held = await messagesById(db, session.id, ids);
      await recordPage(db, { sessionId: session.id, messages: page, source: "file", readAt: 0 }, now);
      const after = await messagesById(
        db,
        session.id,
        held.map(({ id }) => id),
      );
      const updated = held.filter(({ version }, i) => after[i]?.version !== version).length;
      result.added += ids.length - held.length;
      result.updated += updated;
      result.unchanged += held.length - updated;
    });
    onPage(page.length);
  }
  return result;
}

/** `onProgress` is told the share that has been written. */
export async function importSessions(
  db: Database,
  sessions: FileSession[],
  now: number,
  onProgress: (share: number) => void,
): Promise<Imported[]> {
  const total = sessions.reduce((sum, { messages }) => sum + messages.length, 0);
  let done = 0;
  const onPage = (messages: number): void => {
    done += messages;
    onProgress(done / total);
  };
  const results: Imported[] = [];
  for (const session of sessions) results.push(await importSession(db, session, now, onPage));
  return results;
}
