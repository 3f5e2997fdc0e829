// Reads the text of a file that the user has picked, one chunk at a time.

import { errorMessage } from "../connection/failure";
import { decompressed } from "../sources/import/decompress";
import { decodeInPieces } from "../sources/jsonl/lines";

const CHUNK_BYTES = 1 << 22;

/** The first chunk is cached, because a file's format is detected before the file is read. */
let lastStart: { file: Blob; bytes: Uint8Array<ArrayBuffer> } | undefined;

/** Some of the file's bytes are not valid in its encoding. */
export class Undecodable extends Error {}

async function chunkAt(file: Blob, at: number): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return new Uint8Array(await file.slice(at, at + CHUNK_BYTES).arrayBuffer());
  } catch (error) {
    throw new Error(
      `The file could not be read. If it has changed since you picked it, pick it again. ${errorMessage(error)}`,
    );
  }
}

async function* readChunks(file: Blob, onProgress: (share: number) => void): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  if (lastStart?.file !== file) lastStart = { file, bytes: await chunkAt(file, 0) };
  yield lastStart.bytes;
  for (let at = CHUNK_BYTES; at < file.size; at += CHUNK_BYTES) {
    onProgress(at / file.size);
    yield await chunkAt(file, at);
  }
}

/** UTF-16 is recognised only by its byte-order mark, whose first byte never starts valid UTF-8. */
const encodingOf = ([first = 0]: Uint8Array): string => ({ 255: "utf-16le", 254: "utf-16be" })[first] ?? "utf-8";

/** Throws `Undecodable`, unless `replaceInvalid`. A character that the end of the file cuts in two is dropped. */
export async function* readText(
  file: Blob,
  replaceInvalid: boolean,
  onProgress: (share: number) => void = () => {},
): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const bytes of decompressed(readChunks(file, onProgress))) {
    decoder ??= new TextDecoder(encodingOf(bytes), { fatal: !replaceInvalid });
    try {
      yield* decodeInPieces(decoder, bytes);
    } catch {
      throw new Undecodable();
    }
  }
}
