// Reads one of the companion's files, starting at its stored cursor.

import { plural } from "../format/plural";
import type { JobContext } from "../jobs/context";
import type { LogEntry } from "../log/codes";
import { decompressed } from "../sources/import/decompress";
import { type Companion, decodeChunk } from "../sources/jsonl/companion-client";
import type { FileChunk, FileOffset, ListedFile } from "../sources/jsonl/companion-protocol";
import { createJsonlParser, isResumable, type ReaderState, WRITE_BATCH_SIZE } from "../sources/jsonl/parser";
import type { Patches } from "../sources/jsonl/patches";
import { isCompressed } from "../sources/jsonl/paths";
import { sourceOf } from "../sources/registry";
import { getCursor } from "../store/recording/cursors";
import { recordFileSection } from "../store/recording/record-jsonl";
import { type FileQueue, fileKeyOf, fileVersionKey } from "./file-queue";
import type { FileCursor } from "./model/file-cursor";

export interface FileReadContext {
  ctx: JobContext;
  companion: Companion;
  /** Messages older than this count as imported history. */
  liveFrom: number;
  /** Looks up which projects the folders belong to, and resolves once that is stored. */
  locate(folders: string[]): Promise<void>;
  queue: FileQueue;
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
  const { ctx, liveFrom, queue } = readContext;
  const sessionPatches = [...patches.sessions.values()];
  await readContext.locate(sessionPatches.flatMap(({ info }) => info.folders ?? []));
  const ids = sessionPatches.flatMap(({ info, messages }) => (messages.size > 0 ? info.id : []));
  cursor.sessionIds = [...new Set([...cursor.sessionIds, ...ids])];
  const isLast = cursor.seen !== undefined && queue.isOnly(file);
  const { logs, again } = await recordFileSection(ctx.db, { patches, cursor, isLast }, liveFrom, ctx.now());
  queue.again(again);
  ctx.log([...logs, ...skippedEntries(file, patches, cursor)]);
}

async function readerOf({ format, path }: ListedFile, saved?: ReaderState) {
  const reader = await sourceOf(format).jsonl?.load();
  if (!reader) throw new Error(`${format} has no transcript files`);
  const bookmark = saved ?? { state: reader.begin(path.slice(path.lastIndexOf("/") + 1)) };
  return { bookmark, parser: createJsonlParser(format, reader, bookmark), decoder: new TextDecoder() };
}

/** A compressed file is read whole, because it cannot be resumed in the middle and is never appended to. */
async function readCompressed(readContext: FileReadContext, file: ListedFile): Promise<void> {
  const { format, path } = file;
  async function* pieces(): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    for (let from: FileOffset | undefined = START; from; ) {
      const piece: FileChunk | string = await readContext.companion.ask("read", { format, path }, from);
      if (typeof piece === "string") return;
      yield decodeChunk(piece);
      from = piece.atEnd ? undefined : piece.next;
    }
  }
  const { parser, decoder } = await readerOf(file);
  const cursor: FileCursor = { key: fileKeyOf(file), resume: START, sessionIds: [], awaited: [] };
  let unsaved = 0;
  for await (const bytes of decompressed(pieces())) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    unsaved += bytes.length;
    if (unsaved < WRITE_BATCH_SIZE) continue;
    await save(readContext, file, parser.take(), cursor);
    unsaved = 0;
  }
  parser.end();
  await save(readContext, file, parser.take(), { ...cursor, seen: fileVersionKey(file) });
}

async function readPlain(
  readContext: FileReadContext,
  file: ListedFile,
  stored: FileCursor | undefined,
): Promise<boolean> {
  const { format, path } = file;
  const { parser, decoder, bookmark } = await readerOf(file, stored?.bookmark);
  const cursor: FileCursor = {
    key: fileKeyOf(file),
    resume: START,
    sessionIds: [],
    awaited: [],
    ...stored,
    bookmark,
    seen: undefined,
  };
  const began = cursor.resume.offset;
  const isFull = (): boolean => cursor.resume.offset - began >= WRITE_BATCH_SIZE && isResumable(bookmark);
  for (let from = cursor.resume; !cursor.seen && !isFull(); ) {
    const piece = await readContext.companion.ask("read", { format, path }, from);
    if (piece === "gone") return true;
    if (piece === "rewritten") {
      const message = `${sourceOf(format).agent} has rewritten ${path}, so it is read again. What it no longer holds is kept`;
      readContext.ctx.log({ code: "journal.rewritten", sessionId: cursor.sessionIds.at(-1), message });
      return readPlain(readContext, file, { ...cursor, resume: START, bookmark: undefined });
    }
    parser.feed(decoder.decode(decodeChunk(piece), { stream: true }));
    from = piece.next;
    if (from.seal) cursor.resume = from;
    if (piece.atEnd) cursor.seen = fileVersionKey(file);
    if (!piece.atEnd || from.seal) continue;
    // An unterminated last line is read again once it is complete, so the saved state must not include it.
    cursor.bookmark = structuredClone(bookmark);
    parser.end();
  }
  if (file.kind === "transcripts" && !isResumable(cursor.bookmark ?? bookmark))
    Object.assign(cursor, { resume: START, bookmark: undefined });
  await save(readContext, file, parser.take(), cursor);
  return cursor.seen !== undefined;
}

/** Reads one batch, and resolves with whether it reached the end of the file. */
export async function readFileBatch(readContext: FileReadContext, file: ListedFile): Promise<boolean> {
  if (isCompressed(file.path)) return readCompressed(readContext, file).then(() => true);
  return readPlain(readContext, file, await getCursor(readContext.ctx.db, fileKeyOf(file)));
}
