// Reads one of the companion's files, from where the store says.

import { plural } from "../format/plural";
import type { LogEntry } from "../log/codes";
import type { Context } from "../loops/context";
import type { Companion } from "../sources/companion";
import type { Piece, Resume, SeenFile } from "../sources/companion-protocol";
import type { Patches } from "../sources/journal-patches";
import { isPacked } from "../sources/journal-paths";
import { BATCH, type Bookmark, isResumable, startReading } from "../sources/journal-reading";
import { sourceOf } from "../sources/registry";
import { unpacked } from "../sources/unpack";
import { type Cursor, getCursor } from "../store/cursors";
import { recordStretch } from "../store/journals";
import { type FileQueue, keyOf, seenAs } from "./file-queue";

export interface Following {
  ctx: Context;
  companion: Companion;
  /** Older messages are history. */
  liveFrom: number;
  /** Resolves once it is stored which projects the folders belong to. */
  locate(folders: string[]): Promise<void>;
  queue: FileQueue;
}

const START: Resume = { offset: 0 };

function bytesOf({ bytes }: Piece): Uint8Array<ArrayBuffer> {
  const binary = atob(bytes);
  const array = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) array[i] = binary.charCodeAt(i);
  return array;
}

function skippedEntries(file: SeenFile, { skipped, lost }: Patches, { sessionIds }: Cursor): LogEntry[] {
  return [...skipped].map(([what, count]) => ({
    code: lost.has(what) ? "journal.skipped" : "stream.unknown-event",
    sessionId: sessionIds.at(-1),
    message: `Skipped ${plural(count, "line")} of ${sourceOf(file.format).agent}'s ${file.path}: ${what}`,
    fold: what,
  }));
}

async function save(following: Following, file: SeenFile, patches: Patches, cursor: Cursor): Promise<void> {
  const { ctx, liveFrom, queue } = following;
  const told = [...patches.sessions.values()];
  await following.locate(told.flatMap(({ info }) => info.folders ?? []));
  const ids = told.flatMap(({ info, messages }) => (messages.size > 0 ? info.id : []));
  cursor.sessionIds = [...new Set([...cursor.sessionIds, ...ids])];
  const isLast = cursor.seen !== undefined && queue.isOnly(file);
  const { logs, again } = await recordStretch(ctx.db, { patches, cursor, isLast }, liveFrom, ctx.now());
  queue.again(again);
  ctx.log([...logs, ...skippedEntries(file, patches, cursor)]);
}

async function readerOf({ format, path }: SeenFile, saved?: Bookmark) {
  const journal = await sourceOf(format).journal?.load();
  if (!journal) throw new Error(`${format} has no journal`);
  const bookmark = saved ?? { state: journal.begin(path.slice(path.lastIndexOf("/") + 1)) };
  return { bookmark, reading: startReading(format, journal, bookmark), decoder: new TextDecoder() };
}

/** It cannot be resumed in its middle, and is not appended to. */
async function readPacked(following: Following, file: SeenFile): Promise<void> {
  const { format, path } = file;
  async function* pieces(): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    for (let from: Resume | undefined = START; from; ) {
      const piece: Piece | string = await following.companion.ask("read", { format, path }, from);
      if (typeof piece === "string") return;
      yield bytesOf(piece);
      from = piece.atEnd ? undefined : piece.next;
    }
  }
  const { reading, decoder } = await readerOf(file);
  const cursor: Cursor = { key: keyOf(file), resume: START, sessionIds: [], awaited: [] };
  let unsaved = 0;
  for await (const bytes of unpacked(pieces())) {
    reading.feed(decoder.decode(bytes, { stream: true }));
    unsaved += bytes.length;
    if (unsaved < BATCH) continue;
    await save(following, file, reading.take(), cursor);
    unsaved = 0;
  }
  reading.end();
  await save(following, file, reading.take(), { ...cursor, seen: seenAs(file) });
}

async function readPlain(following: Following, file: SeenFile, stored: Cursor | undefined): Promise<boolean> {
  const { format, path } = file;
  const { reading, decoder, bookmark } = await readerOf(file, stored?.bookmark);
  const cursor: Cursor = {
    key: keyOf(file),
    resume: START,
    sessionIds: [],
    awaited: [],
    ...stored,
    bookmark,
    seen: undefined,
  };
  const began = cursor.resume.offset;
  const isFull = (): boolean => cursor.resume.offset - began >= BATCH && isResumable(bookmark);
  for (let from = cursor.resume; !cursor.seen && !isFull(); ) {
    const piece = await following.companion.ask("read", { format, path }, from);
    if (piece === "gone") return true;
    if (piece === "rewritten") {
      const message = `${sourceOf(format).agent} has rewritten ${path}, so it is read again. What it no longer holds is kept`;
      following.ctx.log({ code: "journal.rewritten", sessionId: cursor.sessionIds.at(-1), message });
      return readPlain(following, file, { ...cursor, resume: START, bookmark: undefined });
    }
    reading.feed(decoder.decode(bytesOf(piece), { stream: true }));
    from = piece.next;
    if (from.seal) cursor.resume = from;
    if (piece.atEnd) cursor.seen = seenAs(file);
    if (!piece.atEnd || from.seal) continue;
    // A last line with no line end is read again once it has one, so the stored state must not have taken it in.
    cursor.bookmark = structuredClone(bookmark);
    reading.end();
  }
  if (file.kind === "transcripts" && !isResumable(cursor.bookmark ?? bookmark))
    Object.assign(cursor, { resume: START, bookmark: undefined });
  await save(following, file, reading.take(), cursor);
  return cursor.seen !== undefined;
}

/** Reads a batch, and resolves with whether that was the last. */
export async function followFile(following: Following, file: SeenFile): Promise<boolean> {
  if (isPacked(file.path)) return readPacked(following, file).then(() => true);
  return readPlain(following, file, await getCursor(following.ctx.db, keyOf(file)));
}
