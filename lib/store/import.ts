// Writing sessions that were read from a file.

import type { EngineMessage, SessionInfo } from "../sources/opencode-1/shapes";
import type { SessionId } from "../transcript/ids";
import { titleOf } from "../transcript/records";
import type { Database } from "./database";
import { applyInfo } from "./draft/apply-read";
import { edit, transact } from "./edit";
import { recordPage } from "./record";
import { slices } from "./slices";

const PAGE = 500;

export interface Imported {
  sessionId: SessionId;
  title: string;
  added: number;
  /** Messages that we held, and that the file took further. */
  updated: number;
  unchanged: number;
}

interface Incoming {
  info: SessionInfo;
  rebuilt: boolean;
  messages: EngineMessage[];
}

const idsOf = (messages: EngineMessage[]): string[] => messages.map(({ info }) => info.id);

/** Messages are keyed by id alone, so one that another session holds could not be stored. */
async function refuseClashes(db: Database, sessions: Incoming[]): Promise<void> {
  const owners = new Map<string, SessionId>();
  for (const { info, messages } of sessions) {
    for (const ids of slices(idsOf(messages), PAGE)) {
      const stored = await db.messages.bulkGet(ids);
      for (const [i, id] of ids.entries()) {
        const owner = stored[i]?.sessionId ?? owners.get(id) ?? info.id;
        if (owner !== info.id) throw new Error(`Message ${id} already belongs to another session, ${owner}.`);
        owners.set(id, owner);
      }
    }
  }
}

async function importSession(
  db: Database,
  { info, rebuilt, messages }: Incoming,
  now: number,
  onPage: (messages: number) => void,
): Promise<Imported> {
  const result = { sessionId: info.id, title: "", added: 0, updated: 0, unchanged: 0 };
  await edit(db, { sessionIds: [info.id], revives: true }, now, (draft) => {
    const known = draft.sessions.get(info.id);
    result.title = titleOf(known?.info && rebuilt ? known : applyInfo(draft, info, 0));
  });
  for (const page of slices(messages, PAGE)) {
    await transact(db, async () => {
      const ids = [...new Set(idsOf(page))];
      const before = await db.messages.bulkGet(ids);
      await recordPage(db, { sessionId: info.id, messages: page, source: "file", readAt: 0 }, now);
      const held = before.filter((message) => !!message);
      const after = await db.messages.bulkGet(held.map(({ id }) => id));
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
  sessions: Incoming[],
  now: number,
  onProgress: (share: number) => void,
): Promise<Imported[]> {
  await refuseClashes(db, sessions);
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
