// Writes files so that a kill or a power cut leaves either the old content or the new.

import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

/** Only the user may open the folder, or the file. */
export const PRIVATE_FOLDER = 0o700;
export const PRIVATE_FILE = 0o600;

/** Puts a finished temporary file in the place of `file`. */
export function replaceFile(file: string, temporary: string): void {
  const descriptor = openSync(temporary, "r+");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  renameSync(temporary, file);
}

/** Returns whether the file had to be written. */
export function writeIfChanged(file: string, content: string | Uint8Array, mode = 0o644): boolean {
  if (existsSync(file) && readFileSync(file).equals(Buffer.from(content))) return false;
  mkdirSync(dirname(file), { recursive: true });
  const temporary = `${file}.keptlog-new`;
  writeFileSync(temporary, content, { mode });
  replaceFile(file, temporary);
  return true;
}

export function removeOlderThan(folder: string, ms: number): void {
  for (const file of (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name)))
    if ((statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - ms) rmSync(file, { force: true });
}

/** For a file that may be missing, half written or another program's. Undefined unless it holds JSON. */
export function jsonIn(file: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch {
    return undefined;
  }
}
