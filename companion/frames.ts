// Native messaging: each message is its length in four bytes, and then JSON.

import type { Readable } from "node:stream";

/** A browser closes the connection on a longer one. */
const LONGEST_MESSAGE = 1024 * 1024;

export function frameOf(message: object): Buffer {
  const json = Buffer.from(JSON.stringify(message));
  if (json.length > LONGEST_MESSAGE) throw new Error("The answer is too long for the browser");
  const length = Buffer.alloc(4);
  length.writeUInt32LE(json.length);
  return Buffer.concat([length, json]);
}

export function onFrames<Message>(input: Readable, listener: (message: Message) => void): void {
  let held = Buffer.alloc(0);
  input.on("data", (piece: Buffer) => {
    held = Buffer.concat([held, piece]);
    while (held.length >= 4 && held.length >= 4 + held.readUInt32LE()) {
      const end = 4 + held.readUInt32LE();
      const json = held.toString("utf8", 4, end);
      held = held.subarray(end);
      listener(JSON.parse(json));
    }
  });
}
