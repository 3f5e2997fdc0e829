// Search is a scan, newest first, over comparable text that is kept for the next search. An index would make every
// write ten times slower, and could not find substrings.

import { hasTerms, matcherOf, toComparable } from "../log/filter-syntax";
import type { Database } from "../store/database";
import { incidentsOf } from "../store/incidents";
import { consistently, fullMessages, withBlocks } from "../store/messages";
import { allSessions, getSession } from "../store/sessions";
import { audible, messagesBefore } from "../store/window";
import { callsIn } from "../transcript/blocks";
import type { Role } from "../transcript/facts";
import { byPosition, type Position, positionOf, type SessionId } from "../transcript/ids";
import { type FullMessage, groupByMessage, type Incident, type Session, titleOf } from "../transcript/records";
import { type Doc, parseSearch } from "./query";
import { textOfMessage } from "./searchable";

const CACHE_BYTES = 256_000_000;
const BYTES_PER_DOC = 200;
const SNIPPET = { before: 60, length: 240 };

export interface Hit {
  id: string;
  sessionId: SessionId;
  created: number;
  title: string;
  directory: string;
  role: Role | undefined;
  snippet: string;
}

export interface SearchProgress {
  /** New since the last report. */
  hits: Hit[];
  total: number;
  /** From 0 to 1. */
  searched: number;
}

export interface Searcher {
  /** Reports the first `limit` hits as they are found, and counts the rest. A new search cancels the last. */
  search(text: string, limit: number, report: (progress: SearchProgress) => void): Promise<void>;
  /** Every message of one session that matches, oldest first. */
  find(sessionId: SessionId, text: string): Promise<Position[]>;
  cancel(): void;
  cachedBytes(): number;
}

/** A session's pages of messages, newest first, as far as they have been read and there was room. */
interface Shelf {
  savedAt: number;
  pages: Page[];
  bytes: number;
}

interface Page {
  docs: Doc[];
  last: boolean;
}

interface Cursor {
  session: Session;
  page: number;
  /** The oldest message that has been looked at. */
  at?: Doc;
  /** Nothing that is left in this session is newer. */
  bound: number;
  incidents?: Map<string, Incident[]>;
}

/** Engines keep text at one byte a character while it is all Latin-1. */
const sizeOf = ({ comparable }: Doc): number =>
  BYTES_PER_DOC + comparable.length * (/[^\0-\xff]/.test(comparable) ? 2 : 1);

function toDoc(full: FullMessage, session: Session, incidents: Incident[] = []): Doc {
  const { message, blocks } = full;
  const { id, order, created, about, state } = message;
  const tools = callsIn(blocks)
    .map((call) => call.name)
    .join(" ");
  const failed = message.failure !== undefined || incidents.some(({ kind }) => kind === "error" || kind === "retry");
  const comparable = toComparable(textOfMessage(full, incidents));
  return {
    id,
    order,
    created,
    session,
    comparable,
    tools,
    state,
    failed,
    role: about?.role,
    model: about?.model ?? "",
    starred: !!message.starred,
  };
}

function snippetOf(text: string, matcher: RegExp | undefined): string {
  const from = Math.max(0, (matcher ? text.search(matcher) : 0) - SNIPPET.before);
  const cut = text
    .slice(from, from + SNIPPET.length)
    .replace(/\s+/g, " ")
    .toWellFormed();
  return `${from > 0 ? "…" : ""}${cut}${from + SNIPPET.length < text.length ? "…" : ""}`;
}

export function createSearcher(db: Database, now: () => number, room = CACHE_BYTES): Searcher {
  const shelves = new Map<SessionId, Shelf>();
  let bytes = 0;
  let turn = 0;

  function shelfOf(session: Session): Shelf {
    const kept = shelves.get(session.id);
    if (kept?.savedAt === session.savedAt) return kept;
    bytes -= kept?.bytes ?? 0;
    const shelf = { savedAt: session.savedAt, pages: [], bytes: 0 };
    shelves.set(session.id, shelf);
    return shelf;
  }

  async function nextPage(cursor: Cursor): Promise<Page> {
    const { session, at } = cursor;
    const shelf = shelfOf(session);
    const number = cursor.page++;
    const kept = shelf.pages[number];
    if (kept) return kept;
    // The first pages are small, so that the first hits come soon.
    const limit = Math.min(1000, 50 * 4 ** number);
    const incidents = (cursor.incidents ??= groupByMessage(await incidentsOf(db, session.id)));
    const messages = await consistently(db, async () =>
      withBlocks(db, session.id, await audible(limit, (count) => messagesBefore(db, session.id, at, count))),
    );
    const page = {
      docs: messages.map((full) => toDoc(full, session, incidents.get(full.message.id))),
      last: messages.length < limit,
    };
    const size = page.docs.reduce((sum, doc) => sum + sizeOf(doc), 0);
    // Streaming text does not change `savedAt`, so it is never kept.
    const keep =
      shelves.get(session.id) === shelf &&
      shelf.pages.length === number &&
      bytes + size <= room &&
      !messages.some(({ message }) => message.unfinished);
    if (keep) {
      shelf.pages.push(page);
      shelf.bytes += size;
      bytes += size;
    }
    return page;
  }

  /** Yields the matches, newest first across all of `sessions`, with the number of messages looked at. */
  async function* scan(sessions: Session[], text: string): AsyncGenerator<{ found: Doc[]; looked: number }> {
    const { terms, passes } = parseSearch(text, now());
    const cursors = sessions
      .map((session): Cursor => ({ session, page: 0, bound: session.last?.created ?? session.activeAt }))
      .sort((a, b) => a.bound - b.bound);
    let early: Doc[] = [];
    for (let cursor = cursors.pop(); cursor; cursor = cursors.pop()) {
      const { docs, last } = await nextPage(cursor);
      cursor.at = docs.at(-1);
      const bound = (cursor.bound = cursor.at?.created ?? 0);
      if (!last) cursors.splice(cursors.findLastIndex((other) => other.bound <= bound) + 1, 0, cursor);
      const matches = early.concat(docs.filter((doc) => hasTerms(doc.comparable, terms) && passes(doc)));
      const safeAfter = cursors.at(-1)?.bound ?? -1;
      early = matches.filter((doc) => doc.created <= safeAfter);
      yield {
        found: matches
          .filter((doc) => doc.created > safeAfter)
          .sort((a, b) => b.created - a.created || byPosition(b, a)),
        looked: docs.length,
      };
    }
  }

  /** The cache holds only comparable text, so the snippets are cut from the messages themselves. */
  async function toHits(docs: Doc[], matcher: RegExp | undefined): Promise<Hit[]> {
    const snippets = new Map<Doc, string>();
    const reads = [...new Set(docs.map((doc) => doc.session.id))].map(async (sessionId) => {
      const wanted = new Map(docs.filter((doc) => doc.session.id === sessionId).map((doc) => [doc.id, doc]));
      const [messages, incidents] = await Promise.all([
        fullMessages(db, sessionId, [...wanted.keys()]),
        incidentsOf(db, sessionId).then(groupByMessage),
      ]);
      for (const full of messages) {
        const doc = wanted.get(full.message.id);
        if (doc) snippets.set(doc, snippetOf(textOfMessage(full, incidents.get(doc.id) ?? []), matcher));
      }
    });
    await Promise.all(reads);
    return docs.map((doc) => ({
      id: doc.id,
      created: doc.created,
      role: doc.role,
      sessionId: doc.session.id,
      title: titleOf(doc.session),
      directory: doc.session.directory,
      snippet: snippets.get(doc) ?? "",
    }));
  }

  return {
    cancel: () => void turn++,
    cachedBytes: () => bytes,
    async search(text, limit, report) {
      const mine = ++turn;
      const sessions = await allSessions(db);
      const all = sessions.reduce((sum, { counts }) => sum + counts.pending + counts.committed + counts.local, 1);
      const matcher = matcherOf(parseSearch(text, now()).terms);
      let total = 0;
      let seen = 0;
      let reportedAt = now();
      for await (const { found, looked } of scan(sessions, text)) {
        const shown = found.slice(0, Math.max(0, limit - total));
        const hits = shown.length > 0 ? await toHits(shown, matcher) : [];
        if (turn !== mine) return;
        total += found.length;
        seen += looked;
        if (hits.length === 0 && now() - reportedAt < 150) continue;
        reportedAt = now();
        report({ hits, total, searched: Math.min(seen / all, 0.99) });
      }
      if (turn === mine) report({ hits: [], total, searched: 1 });
    },
    async find(sessionId, text) {
      const mine = ++turn;
      const session = await getSession(db, sessionId);
      const places: Position[] = [];
      for await (const { found } of scan(session ? [session] : [], text)) {
        if (turn !== mine) return [];
        for (const doc of found) places.push(positionOf(doc));
      }
      return places.sort(byPosition);
    },
  };
}
