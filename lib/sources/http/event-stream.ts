import { createParser } from "eventsource-parser";
import * as v from "valibot";
import { errorMessage } from "../../connection/failure";
import { parseJson } from "../parse-json";
import { type EngineEvent, type EventBatch, FRAME_LIMIT } from "./engine";

export type FrameReader = (data: string) => EngineEvent | EngineEvent[];

/** `eventIn` extracts the event from the frame's JSON. If `translate` throws, the frame counts as malformed. */
export function readJsonFrame<T>(
  data: string,
  eventIn: (json: Record<string, unknown>) => unknown,
  translate: (type: string, event: Record<string, unknown>) => T,
): T | EngineEvent {
  let event: Record<string, unknown>;
  try {
    event = Object(eventIn(Object(parseJson(data))));
  } catch {
    // The parser's own error message is not used, because it would quote the frame.
    return { kind: "malformed", reason: "it is not JSON" };
  }
  const { type } = event;
  if (typeof type !== "string") return { kind: "malformed", reason: "it has no event type" };
  try {
    return translate(type, event);
  } catch (error) {
    const where = v.isValiError(error) ? v.getDotPath(error.issues[0]) : errorMessage(error);
    return { kind: "malformed", reason: `${type} has no usable ${where ?? "properties"}` };
  }
}

/**
 * Yields the events in each chunk of a server-sent event stream. The next chunk is read only when the caller asks for
 * it.
 */
export async function* readEvents(
  body: ReadableStream<Uint8Array>,
  readFrame: FrameReader,
  limit = FRAME_LIMIT,
): AsyncGenerator<EventBatch> {
  let events: EngineEvent[] = [];
  let skipping = false;
  const parser = createParser({
    maxBufferSize: limit + "data: ".length,
    onEvent({ data }) {
      const read: ReturnType<FrameReader> = data.length > limit ? { kind: "too-large" } : readFrame(data);
      if (Array.isArray(read)) events.push(...read);
      else events.push(read);
    },
    onComment: () => events.push({ kind: "heartbeat" }),
    onError(error) {
      if (error.type !== "max-buffer-size-exceeded") return;
      events.push({ kind: "too-large" });
      skipping = true;
    },
  });
  const decoder = new TextDecoder();
  const reader = body.getReader();
  // A connection that breaks or is aborted just ends the stream, so that any exception from here is a fault of ours.
  const next = (): Promise<Uint8Array | undefined> =>
    reader.read().then(
      ({ value }) => value,
      () => undefined,
    );
  try {
    for (let piece = await next(); piece; piece = await next()) {
      let text = decoder.decode(piece, { stream: true });
      if (skipping && text.includes("\n")) {
        text = text.slice(text.indexOf("\n"));
        skipping = false;
        parser.reset();
      }
      if (!skipping) parser.feed(text);
      yield { events, bytes: piece.length };
      events = [];
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}
