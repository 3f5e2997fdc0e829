// Reads the text of a file that the user has picked, one chunk at a time.

import { errorMessage } from "../connection/failure";
import { decompressed } from "../sources/import/decompress";

const PIECE = 1 << 20;

/** The first chunk is cached, because a file's format is detected before the file is read. */
let lastStart: { file: File; bytes: Uint8Array<ArrayBuffer> } | undefined;

/** Some of the file's bytes are not text. */
export class Undecodable extends Error {
  constructor(readonly near: string) {
    super("Some of its bytes are not text");
  }
}

async function pieceAt(file: File, at: number): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return new Uint8Array(await file.slice(at, at + PIECE).arrayBuffer());
  } catch (error) {
    throw new Error(
      `The file could not be read. If it has changed since you picked it, pick it again. ${errorMessage(error)}`,
    );
  }
}

async function* readChunks(file: File, onProgress: (share: number) => void): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  if (lastStart?.file !== file) lastStart = { file, bytes: await pieceAt(file, 0) };
  yield lastStart.bytes;
  for (let at = PIECE; at < file.size; at += PIECE) {
    onProgress(at / file.size);
    yield await pieceAt(file, at);
  }
}

/** UTF-16 is recognised only by its byte-order mark, whose first byte never starts valid UTF-8. */
const encodingOf = ([first = 0]: Uint8Array): string => ({ 255: "utf-16le", 254: "utf-16be" })[first] ?? "utf-8";

/** Throws `Undecodable`, unless `asItIs`. A character that the file's end cuts in two is left out. */
export async function* readText(
  file: File,
  asItIs: boolean,
  onProgress: (share: number) => void = () => {},
): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const bytes of decompressed(readChunks(file, onProgress))) {
    decoder ??= new TextDecoder(encodingOf(bytes), { fatal: !asItIs });
    let text: string;
    try {
      text = decoder.decode(bytes, { stream: true });
    } catch {
      const shown = new TextDecoder(decoder.encoding).decode(bytes);
      const at = shown.indexOf("\ufffd");
      throw new Undecodable(shown.slice(Math.max(0, at - 20), at + 20));
    }
    yield text;
  }
}
