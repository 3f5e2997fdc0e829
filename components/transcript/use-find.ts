import { useEffect, useState } from "preact/hooks";
import { type ChangedFile, filesChangedIn, findIn, type MessageMatch } from "../../lib/search/find";
import { fullMessages } from "../../lib/store/core/messages";
import { getSession, sessionWithSubagents } from "../../lib/store/core/sessions";
import type { Edit } from "../../lib/transcript/blocks";
import { editsIn } from "../../lib/transcript/files";
import type { SessionId } from "../../lib/transcript/ids";
import { useApp } from "../../lib/view/app";
import { useLive } from "../../lib/view/live";
import { useRead } from "../../lib/view/read";

export type { ChangedFile, MessageMatch };

/** The messages of a session that match `text`. The search runs again when `revision` changes. */
export function useFind(sessionId: SessionId, text: string, revision: unknown): MessageMatch[] | undefined {
  const { db } = useApp();
  const [answer, setAnswer] = useState<{ text: string; found?: MessageMatch[]; error?: unknown }>();
  useEffect(() => {
    if (!text.trim()) return;
    const leaving = new AbortController();
    findIn(db, sessionId, text, Date.now(), leaving.signal).then(
      (found) => leaving.signal.aborted || setAnswer({ text, found }),
      (error: unknown) => setAnswer({ text, error }),
    );
    return () => leaving.abort();
  }, [db, sessionId, text, revision]);
  if (answer?.error) throw answer.error;
  return answer?.text === text ? answer.found : undefined;
}

/** The files that a session and its subagents changed. They are read again when `revision` changes. */
export const useChangedFiles = (id: SessionId, revision: unknown): ChangedFile[] | undefined =>
  useRead(async (db) => filesChangedIn(db, await sessionWithSubagents(db, id)), [id, revision]);

/** The edits that each message made to the file. */
export const useEdits = ({ path, by }: ChangedFile): Edit[][] | undefined =>
  useLive(
    (db) =>
      Promise.all(
        by.map(async ({ sessionId, id }) => {
          const [session, [full]] = await Promise.all([getSession(db, sessionId), fullMessages(db, sessionId, [id])]);
          return editsIn(full?.blocks ?? [], session?.directory ?? "").filter(({ file }) => file === path);
        }),
      ),
    [path, by],
  );
