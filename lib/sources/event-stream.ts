import { createParser } from "eventsource-parser";
import { type EngineEvent, FRAME_LIMIT, type Piece } from "./engine";

/** Yields the events in each piece of a stream of server-sent events. Nothing is read until the last yield has been taken. */
export async function* readEvents(
  body: ReadableStream<Uint8Array>,
  readFrame: (data: string) => EngineEvent,
  limit = FRAME_LIMIT,
): AsyncGenerator<Piece> {
  let events: EngineEvent[] = [];
  let skipping = false;
  const parser = createParser({
    maxBufferSize: limit + "data: ".length,
    onEvent: ({ data }) => events.push(data.length > limit ? { kind: "too-large" } : readFrame(data)),
    onError(error) {
      if (error.type !== "max-buffer-size-exceeded") return;
      events.push({ kind: "too-large" });
      skipping = true;
    },
  });
  const decoder = new TextDecoder();
  const reader = body.getReader();
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      let text = decoder.decode(piece.value, { stream: true });
      if (skipping && text.includes("\n")) {
        text = text.slice(text.indexOf("\n"));
        skipping = false;
        parser.reset();
      }
      if (!skipping) parser.feed(text);
      yield { events, bytes: piece.value.length };
      events = [];
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}
