// Reads the companion's files from their stored cursors, one batch at a time.

import { inflateSync } from "fflate";
import { plural } from "../format/plural";
import type { JobContext } from "../jobs/context";
import type { LogEntry } from "../log/codes";
import { decompressed } from "../sources/import/decompress";
import { type Companion, decodeChunk } from "../sources/jsonl/companion-client";
import type { FileChunk, FileOffset, ListedFile } from "../sources/jsonl/companion-protocol";
import { decodeInPieces } from "../sources/jsonl/lines";
import { createJsonlParser, isResumable, type ReaderState, WRITE_BATCH_SIZE } from "../sources/jsonl/parser";
import type { Patches } from "../sources/jsonl/patches";
import { isCompressed } from "../sources/jsonl/paths";
import { sourceOf } from "../sources/registry";
import { getCursor } from "../store/recording/cursors";
import { recordFileSection } from "../store/recording/record-jsonl";
import { type FileQueue, fileKeyOf, fileVersionKey } from "./file-queue";
import type { FileCursor } from "./model/file-cursor";
import type { WaitingSessions } from "./waiting-sessions";

export interface FileReadContext {
  ctx: JobContext;
  companion: Companion;
  /** Messages older than this count as imported history. */
  liveFrom: number;
  /** Looks up which projects the folders belong to, and resolves once that is stored. */
  locate(folders: string[]): Promise<void>;
  queue: FileQueue;
  waiting: WaitingSessions;
  /** By file key: the files that are between two batches. */
  openFiles: Map<string, OpenFile>;
  /** Whether the companion has reported something that has not been looked at. */
  hasNotices(): boolean;
}

export interface OpenFile {
  /** The latest version that was listed. */
  file: ListedFile;
  batches?: AsyncGenerator<void>;
}

const START: FileOffset = { offset: 0 };

function skippedEntries(file: ListedFile, { skipped, lost }: Patches, { sessionIds }: FileCursor): LogEntry[] {
  return [...skipped].map(([what, count]) => ({
    code: lost.has(what) ? "journal.skipped" : "stream.unknown-event",
    sessionId: sessionIds.at(-1),
    message: `Skipped ${plural(count, "line")} of ${sourceOf(file.format).agent}'s ${file.path}: ${what}`,
  }));
}

async function save(
  readContext: FileReadContext,
  file: ListedFile,
  patches: Patches,
  cursor: FileCursor,
): Promise<void> {
  const { ctx, liveFrom, queue, waiting } = readContext;
  const sessionPatches = [...patches.sessions.values()];
  await readContext.locate(sessionPatches.flatMap(({ info }) => info.folders ?? []));
  const ids = sessionPatches.flatMap(({ info, messages }) => (messages.size > 0 ? info.id : []));
  const begun = ids.filter((id) => !cursor.sessionIds.includes(id));
  cursor.sessionIds = [...cursor.sessionIds, ...begun];
  const { changed, backlog } = queue.size();
  const mayChange = changed + backlog > 1 && (backlog > 0 || begun.length > 0);
  const { logs, again } = await recordFileSection(ctx.db, { patches, cursor, mayChange }, liveFrom, ctx.now());
  waiting.noteSection(cursor, begun);
  queue.again(again);
  for (const key of again) readContext.openFiles.delete(key);
  ctx.log([...logs, ...skippedEntries(file, patches, cursor)]);
}

async function readerOf({ format, path }: ListedFile, saved?: ReaderState) {
  const reader = await sourceOf(format).jsonl?.load();
  if (!reader) throw new Error(`${format} has no transcript files`);
  const bookmark = saved ?? { state: reader.begin(path.slice(path.lastIndexOf("/") + 1)) };
  const [parser, decoder] = [createJsonlParser(format, reader, bookmark), new TextDecoder()];
  function feed(bytes: Uint8Array): void {
    for (const text of decodeInPieces(decoder, bytes)) parser.feed(text);
  }
  return { bookmark, parser, feed, packing: { ignoredPrefixes: reader.ignoredPrefixes ?? [] } };
}

/** A batch of the backlog ends early if something has happened meanwhile, because that may be live work. */
const isBatchFull = ({ queue, hasNotices }: FileReadContext, file: ListedFile, bytes: number): boolean =>
  bytes >= (queue.isInBacklog(file) && hasNotices() ? WRITE_BATCH_SIZE / 8 : WRITE_BATCH_SIZE);

/** A compressed file has no cursor to resume from, and is never appended to. */
async function* readCompressed(readContext: FileReadContext, file: ListedFile): AsyncGenerator<void> {
  const { format, path } = file;
  async function* pieces(): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    for (let from: FileOffset | undefined = START; from; ) {
      const piece: FileChunk | string = await readContext.companion.ask("read", { format, path }, from);
      if (typeof piece === "string") return;
      yield decodeChunk(piece);
      from = piece.atEnd ? undefined : piece.next;
    }
  }
  const { parser, feed } = await readerOf(file);
  const cursor: FileCursor = { key: fileKeyOf(file), resume: START, sessionIds: [], awaited: [] };
  let unsaved = 0;
  for await (const bytes of decompressed(pieces())) {
    feed(bytes);
    unsaved += bytes.length;
    const refusal = parser.refusal();
    if (!refusal && !isBatchFull(readContext, file, unsaved)) continue;
    await save(readContext, file, parser.take(), cursor);
    if (refusal) throw refusal;
    unsaved = 0;
    yield;
  }
  parser.end();
  await save(readContext, file, parser.take(), { ...cursor, seen: fileVersionKey(file) });
}

async function* readPlain(readContext: FileReadContext, open: OpenFile, stored?: FileCursor): AsyncGenerator<void> {
  const { format, path, kind } = open.file;
  const { parser, feed, bookmark, packing } = await readerOf(open.file, stored?.bookmark);
  const empty = { key: fileKeyOf(open.file), resume: START, sessionIds: [], awaited: [] };
  const cursor: FileCursor = { ...empty, ...stored, bookmark, seen: undefined };
  const read = (from: FileOffset) => readContext.companion.ask("read", { format, path }, from, packing);
  let batchStart = cursor.resume.offset;
  for (let next = read(cursor.resume); ; ) {
    const piece = await next;
    if (piece === "gone") return;
    if (piece === "rewritten") {
      const message = `${sourceOf(format).agent} has rewritten ${path}, so it is read again. What it no longer holds is kept`;
      readContext.ctx.log({ code: "journal.rewritten", sessionId: cursor.sessionIds.at(-1), message });
      return yield* readPlain(readContext, open, { ...cursor, resume: START, bookmark: undefined });
    }
    const endsBatch = isBatchFull(readContext, open.file, piece.next.offset - batchStart);
    // The companion prepares the next chunk meanwhile. A failure of that is handled where it is awaited.
    if (!piece.atEnd && !endsBatch) (next = read(piece.next)).catch(() => {});
    feed(piece.isDeflated ? inflateSync(decodeChunk(piece)) : decodeChunk(piece));
    if (piece.next.seal) cursor.resume = piece.next;
    if (piece.atEnd) {
      // An unterminated last line is read again once it is complete, so the saved state must not include it.
      if (!piece.next.seal) cursor.bookmark = structuredClone(bookmark);
      parser.end();
      if (kind === "transcripts" && !isResumable(cursor.bookmark ?? bookmark))
        Object.assign(cursor, { resume: START, bookmark: undefined });
      return await save(readContext, open.file, parser.take(), { ...cursor, seen: fileVersionKey(open.file) });
    }
    const refusal = parser.refusal();
    if ((endsBatch || refusal) && isResumable(bookmark)) await save(readContext, open.file, parser.take(), cursor);
    if (refusal) throw refusal;
    if (!endsBatch) continue;
    yield;
    [batchStart, next] = [piece.next.offset, read(piece.next)];
  }
}

/** Reads one batch, and resolves with whether it reached the end of the file. */
export async function readFileBatch(readContext: FileReadContext, file: ListedFile): Promise<boolean> {
  const { ctx, openFiles } = readContext;
  const key = fileKeyOf(file);
  const earlier = openFiles.get(key);
  const open = earlier && (earlier.file === file || !isCompressed(file.path)) ? earlier : { file };
  openFiles.set(key, Object.assign(open, { file }));
  open.batches ??= isCompressed(file.path)
    ? readCompressed(readContext, file)
    : readPlain(readContext, open, await getCursor(ctx.db, key));
  let isOver = true;
  try {
    isOver = !!(await open.batches.next()).done;
    return isOver;
  } finally {
    if (isOver) openFiles.delete(key);
  }
}
