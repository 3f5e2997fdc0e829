// Reading what a survey lists: from the index, or from the messages where it is out of date.

import { interpret } from "../sources/registry";
import type { Database } from "../store/database";
import { incidentsOf } from "../store/incidents";
import { messagesById } from "../store/messages";
import { indexBlocksAt, type SearchPlan } from "../store/packs";
import { getSessions } from "../store/sessions";
import { inBatches } from "../store/slices";
import type { MessageSpan } from "../store/stale";
import { storedPagesOf } from "../store/window";
import { type FullMessage, groupByMessage, isVisible, type Session } from "../transcript/records";
import { type Doc, type Head, toDoc } from "./doc";
import { headsIn, textsIn } from "./packing";
import type { Search } from "./query";

/** As many packs as take about a frame to search. */
const AT_ONCE = 24;

/** Some messages of one session. */
export interface Batch {
  session: Session;
  heads: Head[];
  /** In the order of `heads`. It unpacks them, so call it once, and only if they are needed. */
  texts: () => Promise<string[]>;
  /** The share of the survey that has been read. */
  done: number;
}

/** A span's messages from the store, in pages. */
export async function* freshDocs(
  db: Database,
  session: Session,
  span: MessageSpan,
): AsyncGenerator<(Doc & { full: FullMessage })[]> {
  const incidents = groupByMessage(await incidentsOf(db, session.id));
  for await (const page of storedPagesOf(db, session.id, span)) {
    const fulls = page.filter(({ message }) => isVisible(message)).map((stored) => interpret(stored, session));
    yield fulls.map((full) => ({ ...toDoc(full, session, incidents.get(full.message.id)), full }));
  }
}

/** Each message once, the latest to be indexed first. */
export async function* readSurvey(db: Database, { indexed: packed, stale }: SearchPlan): AsyncGenerator<Batch> {
  const spans = [...[...stale.values()].reverse(), ...packed.toReversed()];
  const sessions = new Map<string, Session>();
  let read = 0;
  for (const slice of inBatches(spans, AT_ONCE)) {
    const unknown = new Set(slice.map(({ sessionId }) => sessionId).filter((id) => !sessions.has(id)));
    const [found, packs] = await Promise.all([getSessions(db, [...unknown]), indexBlocksAt(db, slice)]);
    for (const session of found) sessions.set(session.id, session);
    for (const [i, span] of slice.entries()) {
      const [session, outdated, done] = [
        sessions.get(span.sessionId),
        stale.get(span.sessionId),
        read++ / spans.length,
      ];
      if (!session) continue;
      const belongs = ({ order }: Head): boolean =>
        span === outdated || !outdated || order < outdated.from || order > outdated.to;
      const batchOf = (heads: Head[], texts: Batch["texts"]): Batch => {
        const kept = heads.map(belongs);
        return {
          session,
          done,
          heads: heads.filter((_, n) => kept[n]),
          texts: async () => (await texts()).filter((_, n) => kept[n]),
        };
      };
      const pack = span === outdated ? undefined : packs[i];
      if (pack) yield batchOf(await headsIn(pack), () => textsIn(pack));
      // A pack that is gone has been replaced since the survey.
      else
        for await (const docs of freshDocs(db, session, span))
          yield batchOf(
            docs.map(({ head }) => head),
            async () => docs.map(({ text }) => text),
          );
    }
  }
}

/** The heads that pass a search's keys, with their places in the batch. */
export async function passing(
  db: Database,
  search: Search,
  { session, heads }: Batch,
  home: string,
): Promise<[number, Head][]> {
  const rows = search.needsRows
    ? await messagesById(
        db,
        session.id,
        heads.map(({ id }) => id),
      )
    : [];
  const byId = new Map(rows.map((row) => [row.id, row]));
  return [...heads.entries()].filter(([, head]) => search.passes({ head, session, home, row: byId.get(head.id) }));
}
