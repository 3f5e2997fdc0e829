// Giving out a file that is on the list, a piece at a time.

import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, lstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { FileName, Piece, Resume } from "../lib/sources/companion-protocol";
import { kindOf } from "../lib/sources/journal-paths";
import type { Place } from "./setup";

export interface Home extends Place {
  /** The agent's folder on this machine. */
  root: string;
}

/** In Base64 it is a third longer, and still well under the browsers' limit. */
const PIECE = 600_000;
const SEALED = 2048;
const LINE_END = 10;

/**
 * A link could lead from a name on the list to any file. The folders directly in the agent's own may be links, as when
 * the transcripts are kept on another disk.
 */
export const mayBeLink = (names: readonly string[]): boolean => names.length <= 1;

function bytesAt(file: number, from: number, to: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, to - from));
  return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from));
}

const sealOf = (file: number, offset: number): string =>
  createHash("sha256")
    .update(bytesAt(file, 0, Math.min(offset, SEALED)))
    .update(bytesAt(file, Math.max(0, offset - SEALED), offset))
    .digest("base64");

function pieceOf(file: number, { offset, seal }: Resume): Piece | "rewritten" {
  const { size } = fstatSync(file);
  if (offset > size || (seal !== undefined && seal !== sealOf(file, offset))) return "rewritten";
  const all = bytesAt(file, offset, Math.min(size, offset + PIECE));
  const lines = all.lastIndexOf(LINE_END) + 1;
  const bytes = lines > 0 ? all.subarray(0, lines) : all;
  const end = offset + bytes.length;
  const next = { offset: end, seal: lines > 0 ? sealOf(file, end) : undefined };
  return { bytes: bytes.toString("base64"), next, atEnd: end >= size || bytes.length === 0 };
}

export function readPiece(homes: Home[], { format, path }: FileName, from: Resume): Piece | "rewritten" | "gone" {
  const home = homes.find((one) => one.format === format);
  const names = path.split("/");
  if (!home || !kindOf(home, names)) throw new Error("It is not a transcript");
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
    return pieceOf(file, from);
  } finally {
    closeSync(file);
  }
}
