// Reads an allowed transcript file, one chunk at a time.

import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, lstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync } from "node:zlib";
import type { FileChunk, FileName, FileOffset, Packing } from "../lib/sources/jsonl/companion-protocol";
import { fileKindOf } from "../lib/sources/jsonl/paths";
import type { AgentHome } from "./homes";

/** Base64 makes a chunk a third longer, which is still well under the browsers' message limit. */
const CHUNK_BYTES = 600_000;
/** This much of a transcript nearly always compresses to less than `CHUNK_BYTES`. */
const PACKED_CHUNK_BYTES = 1_500_000;
const CHECKSUM_BYTES = 2048;
const LINE_END = 10;

/**
 * A symbolic link could lead from an allowed name to any file. Only the agent's folder and its direct subfolders may be
 * links, for users who keep transcripts on another disk.
 */
export const mayBeLink = (names: readonly string[]): boolean => names.length <= 1;

export function bytesAt(file: number, from: number, to: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, to - from));
  return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from));
}

const checksumOf = (file: number, offset: number): string =>
  createHash("sha256")
    .update(bytesAt(file, 0, Math.min(offset, CHECKSUM_BYTES)))
    .update(bytesAt(file, Math.max(0, offset - CHECKSUM_BYTES), offset))
    .digest("base64");

/** The whole lines among the next `maxBytes`, or all of those bytes if no line ends there. */
function linesAt(file: number, offset: number, maxBytes: number): Buffer {
  const all = bytesAt(file, offset, offset + maxBytes);
  return all.subarray(0, all.lastIndexOf(LINE_END) + 1 || all.length);
}

function withoutIgnoredLines(lines: Buffer, { ignoredPrefixes }: Packing, startsMidLine: boolean): Buffer {
  const prefixes = ignoredPrefixes.map((prefix) => Buffer.from(prefix));
  const kept: Buffer[] = [];
  for (let start = 0; start < lines.length; ) {
    const line = lines.subarray(start, lines.indexOf(LINE_END, start) + 1 || lines.length);
    const isWhole = line.at(-1) === LINE_END && (start > 0 || !startsMidLine);
    if (!isWhole || !prefixes.some((prefix) => prefix.equals(line.subarray(0, prefix.length)))) kept.push(line);
    start += line.length;
  }
  return Buffer.concat(kept);
}

function chunkOf(file: number, { offset, seal }: FileOffset, packing?: Packing): FileChunk | "rewritten" {
  const { size } = fstatSync(file);
  if (offset > size || (seal !== undefined && seal !== checksumOf(file, offset))) return "rewritten";
  function chunk(read: Buffer, sent: Buffer): FileChunk {
    const end = offset + read.length;
    const next = { offset: end, seal: read.at(-1) === LINE_END ? checksumOf(file, end) : undefined };
    return { bytes: sent.toString("base64"), next, atEnd: end >= size || read.length === 0 };
  }
  if (packing) {
    const lines = linesAt(file, offset, Math.min(size - offset, PACKED_CHUNK_BYTES));
    const packed = deflateRawSync(withoutIgnoredLines(lines, packing, offset > 0 && !seal), { level: 1 });
    if (packed.length <= CHUNK_BYTES) return { ...chunk(lines, packed), isDeflated: true };
  }
  const lines = linesAt(file, offset, Math.min(size - offset, CHUNK_BYTES));
  return chunk(lines, lines);
}

export function readChunk(
  homes: AgentHome[],
  { format, path }: FileName,
  from: FileOffset,
  packing?: Packing,
): FileChunk | "rewritten" | "gone" {
  const home = homes.findLast((one) => one.format === format && path.startsWith(one.prefix));
  const names = path.slice(home?.prefix.length).split("/");
  if (!home || !fileKindOf(home, names)) throw new Error("It is not a transcript");
  if (!Number.isSafeInteger(from.offset) || from.offset < 0) throw new Error("That is no place in a file");
  for (const i of names.keys()) {
    const above = names.slice(0, i + 1);
    const found = lstatSync(join(home.root, ...above), { throwIfNoEntry: false });
    if (!found) return "gone";
    const isPlain = i < names.length - 1 ? found.isDirectory() || mayBeLink(above) : found.isFile();
    if (!isPlain) throw new Error("It is a link, or no plain file");
  }
  const file = openSync(join(home.root, ...names), constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    return chunkOf(file, from, packing);
  } finally {
    closeSync(file);
  }
}
