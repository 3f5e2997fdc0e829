// Native messaging: each message is its length in four bytes, and then JSON.

import type { Readable } from "node:stream";

/** A browser closes the connection if a message is longer. */
const MAX_MESSAGE_BYTES = 1024 * 1024;

export function frameOf(message: object): Buffer {
  const json = Buffer.from(JSON.stringify(message));
  if (json.length > MAX_MESSAGE_BYTES) throw new Error("The answer is too long for the browser");
  const length = Buffer.alloc(4);
  length.writeUInt32LE(json.length);
  return Buffer.concat([length, json]);
}

export function onFrames<Message>(input: Readable, listener: (message: Message) => void): void {
  let buffered = Buffer.alloc(0);
  input.on("data", (piece: Buffer) => {
    buffered = Buffer.concat([buffered, piece]);
    while (buffered.length >= 4 && buffered.length >= 4 + buffered.readUInt32LE()) {
      const end = 4 + buffered.readUInt32LE();
      const json = buffered.toString("utf8", 4, end);
      buffered = buffered.subarray(end);
      listener(JSON.parse(json));
    }
  });
}
