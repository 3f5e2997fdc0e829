// Works out which messages an edit has changed, and marks them for the indexer.

import type { MessageSpan } from "../../search/model/spans";
import { joinSpans, wholeSessionSpan } from "../../search/model/spans";
import type { SessionId } from "../../transcript/ids";
import { type Session, titleOf } from "../../transcript/session";
import type { Database } from "../core/database";
import { getMessage } from "../core/messages";
import { markStale } from "../search/stale";
import { type Draft, findEntry } from "./draft";

/** The fields of a session that the index depends on, as a string for comparison. */
function indexedFieldsOf(session: Session): string {
  const { directory, parentId, about, copy, opening } = session;
  return JSON.stringify([
    titleOf(session),
    opening?.id,
    about?.branch,
    directory,
    parentId,
    about?.byProgram,
    about?.projectId,
    about?.created,
    copy?.through,
    copy?.heldThrough,
  ]);
}

const totalsOf = ({ about }: Session): string => JSON.stringify(about?.totals ?? null);

const at = (sessionId: SessionId, order: number): MessageSpan => ({ sessionId, from: order, to: order });

/** Call this with a freshly loaded draft. Returns a function that marks everything changed since then as stale. */
export function watchForStale(db: Database, draft: Draft): () => Promise<void> {
  const fieldsBefore = new Map([...draft.sessions].map(([id, session]) => [id, indexedFieldsOf(session)]));
  const totalsBefore = new Map([...draft.sessions].map(([id, session]) => [id, totalsOf(session)]));
  const orders = new Map([...draft.entries.values()].map((entry) => [entry, entry.message.order]));

  async function spansOfIncident({ sessionId, id }: Draft["incidents"][number]): Promise<MessageSpan[]> {
    const messageId = (await db.incidents.get(id))?.messageId ?? "";
    const message = findEntry(draft, sessionId, messageId)?.message ?? (await getMessage(db, sessionId, messageId));
    return message ? [at(sessionId, message.order)] : [];
  }

  return async () => {
    const spans = [...draft.sessions].flatMap(([id, session]) => {
      if (indexedFieldsOf(session) !== fieldsBefore.get(id)) return wholeSessionSpan(id);
      // Any span will do, because the ledger is compared with the totals whenever it is updated.
      return totalsOf(session) === totalsBefore.get(id) ? [] : at(id, session.last?.order ?? 0);
    });
    for (const entry of draft.entries.values()) {
      const { sessionId, order } = entry.message;
      const before = orders.get(entry) ?? order;
      if (entry.changed === "body" || before !== order) spans.push(at(sessionId, before), at(sessionId, order));
    }
    if (draft.incidents.length > 0) spans.push(...(await Promise.all(draft.incidents.map(spansOfIncident))).flat());
    const joined = [...joinSpans(spans).values()].filter(({ sessionId }) => draft.sessions.has(sessionId));
    if (joined.length > 0) await markStale(db, joined);
  };
}
