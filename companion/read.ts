// Reads an allowed transcript file, one chunk at a time.

import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, lstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { FileChunk, FileName, FileOffset } from "../lib/sources/jsonl/companion-protocol";
import { fileKindOf } from "../lib/sources/jsonl/paths";
import type { AgentHome } from "./homes";

/** Base64 makes a chunk a third longer, which is still well under the browsers' message limit. */
const CHUNK_BYTES = 600_000;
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

function chunkOf(file: number, { offset, seal }: FileOffset): FileChunk | "rewritten" {
  const { size } = fstatSync(file);
  if (offset > size || (seal !== undefined && seal !== checksumOf(file, offset))) return "rewritten";
  const all = bytesAt(file, offset, Math.min(size, offset + CHUNK_BYTES));
  const lines = all.lastIndexOf(LINE_END) + 1;
  const bytes = lines > 0 ? all.subarray(0, lines) : all;
  const end = offset + bytes.length;
  const next = { offset: end, seal: lines > 0 ? checksumOf(file, end) : undefined };
  return { bytes: bytes.toString("base64"), next, atEnd: end >= size || bytes.length === 0 };
}

export function readChunk(
  homes: AgentHome[],
  { format, path }: FileName,
  from: FileOffset,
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
    return chunkOf(file, from);
  } finally {
    closeSync(file);
  }
}
