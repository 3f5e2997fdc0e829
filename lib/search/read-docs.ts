// Reads the messages that a search plan lists: from the index, or from the store where the index is out of date.

import { interpret } from "../sources/registry";
import { inBatches } from "../store/core/batches";
import type { Database } from "../store/core/database";
import { incidentsOf } from "../store/core/incidents";
import { storedPagesOf } from "../store/core/message-ranges";
import { messagesById } from "../store/core/messages";
import { getSessions } from "../store/core/sessions";
import { indexBlocksAt, type SearchPlan } from "../store/search/read-index";
import { groupByMessage } from "../transcript/incident";
import type { FullMessage } from "../transcript/message";
import { isVisible } from "../transcript/message";
import type { Session } from "../transcript/session";
import { headsIn, textsIn } from "./compression";
import { type DocFields, type SearchDoc, toSearchDoc } from "./doc";
import type { MessageSpan } from "./model/spans";
import type { Search } from "./query";

/** About as many blocks as can be searched in one animation frame. */
const BLOCKS_AT_ONCE = 24;

/** Some messages of one session. */
export interface DocBatch {
  session: Session;
  heads: DocFields[];
  /** In the order of `heads`. This decompresses the texts, so call it once, and only if they are needed. */
  texts: () => Promise<string[]>;
  /** The fraction of the plan that has been read. */
  done: number;
}

/** Reads a span's messages from the store, in pages. One that is not shown has no `doc`, but may have usage. */
export async function* freshMessages(
  db: Database,
  session: Session,
  span: MessageSpan,
): AsyncGenerator<{ full: FullMessage; doc?: SearchDoc }[]> {
  const incidents = groupByMessage(await incidentsOf(db, session.id));
  for await (const page of storedPagesOf(db, session.id, span)) {
    yield page.map((stored) => {
      const [full, { message }] = [interpret(stored, session), stored];
      return { full, doc: isVisible(message) ? toSearchDoc(full, session, incidents.get(message.id)) : undefined };
    });
  }
}

async function* freshDocs(db: Database, session: Session, span: MessageSpan): AsyncGenerator<SearchDoc[]> {
  for await (const page of freshMessages(db, session, span)) yield page.flatMap(({ doc }) => doc ?? []);
}

/** Yields each message once, most recently indexed first. */
export async function* readPlannedDocs(db: Database, { indexed, stale }: SearchPlan): AsyncGenerator<DocBatch> {
  const spans = [...[...stale.values()].reverse(), ...indexed.toReversed()];
  const sessions = new Map<string, Session>();
  let read = 0;
  for (const slice of inBatches(spans, BLOCKS_AT_ONCE)) {
    const unknown = new Set(slice.map(({ sessionId }) => sessionId).filter((id) => !sessions.has(id)));
    const [found, blocks] = await Promise.all([getSessions(db, [...unknown]), indexBlocksAt(db, slice)]);
    for (const session of found) sessions.set(session.id, session);
    for (const [i, span] of slice.entries()) {
      const [session, outdated, done] = [
        sessions.get(span.sessionId),
        stale.get(span.sessionId),
        read++ / spans.length,
      ];
      if (!session) continue;
      const belongs = ({ order }: DocFields): boolean =>
        span === outdated || !outdated || order < outdated.from || order > outdated.to;
      const batchOf = (heads: DocFields[], texts: DocBatch["texts"]): DocBatch => {
        const kept = heads.map(belongs);
        return {
          session,
          done,
          heads: heads.filter((_, n) => kept[n]),
          texts: async () => (await texts()).filter((_, n) => kept[n]),
        };
      };
      const block = span === outdated ? undefined : blocks[i];
      if (block) yield batchOf(await headsIn(block), () => textsIn(block));
      // A missing block was replaced after the plan was made.
      else
        for await (const docs of freshDocs(db, session, span))
          yield batchOf(
            docs.map(({ head }) => head),
            async () => docs.map(({ text }) => text),
          );
    }
  }
}

/** The messages that pass a search's filter keys, with their indexes in the batch. */
export async function docsPassingKeys(
  db: Database,
  search: Search,
  { session, heads }: DocBatch,
  home: string,
): Promise<[number, DocFields][]> {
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
