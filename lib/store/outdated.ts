// What an edit leaves for the index to take in.

import type { SessionId } from "../transcript/ids";
import type { Session } from "../transcript/records";
import type { Database } from "./database";
import { type Draft, entryOf } from "./draft/draft";
import { getMessage } from "./messages";
import { joinSpans, markStale, type Span, wholeOf } from "./stale";

/** All of a session that the index depends on. */
const basisOf = ({ directory, parentId, about, copy }: Session): string =>
  JSON.stringify([directory, parentId, about?.projectId, about?.created, copy?.through, copy?.heldThrough]);

const at = (sessionId: SessionId, order: number): Span => ({ sessionId, from: order, to: order });

/** To be called with a draft as it was loaded. Returns a function that marks what has changed in it since. */
export function watchForStale(db: Database, draft: Draft): () => Promise<void> {
  const bases = new Map([...draft.sessions].map(([id, session]) => [id, basisOf(session)]));
  const orders = new Map([...draft.entries.values()].map((entry) => [entry, entry.message.order]));

  async function spansOfIncident({ sessionId, id }: Draft["incidents"][number]): Promise<Span[]> {
    const messageId = (await db.incidents.get(id))?.messageId ?? "";
    const message = entryOf(draft, sessionId, messageId)?.message ?? (await getMessage(db, sessionId, messageId));
    return message ? [at(sessionId, message.order)] : [];
  }

  return async () => {
    const spans = [...draft.sessions].flatMap(([id, session]) =>
      basisOf(session) === bases.get(id) ? [] : wholeOf(id),
    );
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
