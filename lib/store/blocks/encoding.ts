// Turns messages into the rows of a block, and back.

import { concatUint8Arrays } from "uint8array-extras";
import { hash64 } from "../../transcript/hash";
import type { SessionId } from "../../transcript/ids";
import type { Message, RawMessage } from "../../transcript/message";
import { compress, decompress, packJson, unpackJson } from "../core/compression";
import type { BlockSummary, BodyBlock, MessageBlock } from "./rows";

const LINE_END = 10;
/** A larger block is one huge message. Inflating it would stall a page. */
const MAX_BYTES_TO_COMPRESS = 4_000_000;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

/** A message, and its body as a line of a block. */
export interface EncodedMessage {
  message: Message;
  line: Uint8Array;
}

export const idHashOf = (id: string): number => Number.parseInt(hash64(id).slice(0, 7), 16);

export const encodeBody = ({ info, parts }: RawMessage): Uint8Array =>
  encoder.encode(`${JSON.stringify({ info, parts })}\n`);

export const decodeBody = (line: Uint8Array): RawMessage => JSON.parse(decoder.decode(line));

export const messagesIn = (block: MessageBlock | undefined): Message[] => (block ? unpackJson(block.messages) : []);

/** In the order of `messagesIn`. It is synchronous, because it runs inside transactions. */
export function linesIn({ bytes: stored, isDeflated }: BodyBlock): Uint8Array[] {
  const bytes = isDeflated ? decompress(stored) : stored;
  const lines: Uint8Array[] = [];
  for (let from = 0, end = bytes.indexOf(LINE_END); end >= 0; end = bytes.indexOf(LINE_END, from)) {
    lines.push(bytes.subarray(from, end + 1));
    from = end + 1;
  }
  return lines;
}

export const toMessageBlock = (sessionId: SessionId, id: string, messages: Message[]): MessageBlock => ({
  sessionId,
  id,
  messages: packJson(messages),
  copyKeys: [...new Set(messages.flatMap(({ copyKey }) => copyKey ?? []))],
});

export interface NewBlock {
  summary: BlockSummary;
  messages: MessageBlock;
  bodies: BodyBlock;
}

/** `encoded` must be in order. */
export function newBlock(sessionId: SessionId, encoded: EncodedMessage[]): NewBlock {
  const [id, messages] = [crypto.randomUUID(), encoded.map(({ message }) => message)];
  const [from = 0, to = 0] = [messages[0]?.order, messages.at(-1)?.order];
  const lines = concatUint8Arrays(encoded.map(({ line }) => line));
  const isDeflated = lines.length <= MAX_BYTES_TO_COMPRESS;
  const bytes = isDeflated ? compress(lines) : lines;
  return {
    summary: { id, from, to, idHashes: messages.map((message) => idHashOf(message.id)) },
    messages: toMessageBlock(sessionId, id, messages),
    bodies: { sessionId, id, bytes, isDeflated },
  };
}
