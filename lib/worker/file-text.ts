// The text of a file that the user has picked, a piece at a time.

import { errorMessage } from "../connection/failure";
import { unpacked } from "../sources/unpack";

const PIECE = 1 << 20;

/** A file is looked into before it is read, and a small one is then not fetched twice. */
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

async function* bytesOf(file: File, onProgress: (share: number) => void): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  if (lastStart?.file !== file) lastStart = { file, bytes: await pieceAt(file, 0) };
  yield lastStart.bytes;
  for (let at = PIECE; at < file.size; at += PIECE) {
    onProgress(at / file.size);
    yield await pieceAt(file, at);
  }
}

/** Only a byte-order mark says UTF-16, and no UTF-8 begins as one does. */
const encodingOf = ([first = 0]: Uint8Array): string => ({ 255: "utf-16le", 254: "utf-16be" })[first] ?? "utf-8";

/** Throws `Undecodable`, unless `asItIs`. A character that the file's end cuts in two is left out. */
export async function* textOf(
  file: File,
  asItIs: boolean,
  onProgress: (share: number) => void = () => {},
): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const bytes of unpacked(bytesOf(file, onProgress))) {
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
