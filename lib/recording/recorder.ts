// Gathers one engine's changes and writes them in batches.
// - Changes are written in order, and a break is written after all that came before it.
// - The first change of a session after a break marks it unread, so that it is read before it is delivered.
// - The queue is bounded: the stream waits for a slow disk, and a failing disk costs a re-read, not memory.

import type { Context } from "../loops/context";
import { NEVER } from "../loops/loop";
import { recordBreak, recordLive } from "../store/record";
import type { LiveChange } from "../transcript/changes";
import type { SessionId } from "../transcript/ids";

/** In bytes of stream. */
const MOST_QUEUED = 8_000_000;
const KEEP_FAILING_MS = 30_000;
const MOST_FOLLOWED = 5000;

type Delta = Extract<LiveChange, { kind: "delta" }>;

export interface Recorder {
  add(change: LiveChange): void;
  /** Events may have been missed at this point. */
  addBreak(): void;
  /** Counts bytes that were read. Resolves when there is room for more. */
  room(bytes: number): Promise<void> | undefined;
  /** Writes one batch, and resolves with the time for the next. */
  write(): Promise<number>;
}

/** `onNews` is called after a batch that held more than streamed text. */
export function createRecorder(ctx: Context, engine: string, onNews: () => void): Recorder {
  let queue: (LiveChange | "break")[] = [];
  let bytes = 0;
  let failingSince: number | undefined;
  let makeRoom = (): void => {};
  /** By message id, the queued delta that later ones of its part are joined to. */
  const growing = new Map<string, Delta>();
  const followed = new Set<SessionId>();

  function add(change: LiveChange): void {
    const { sessionId } = change;
    if (!followed.has(sessionId)) {
      if (followed.size >= MOST_FOLLOWED) followed.clear();
      followed.add(sessionId);
      if (change.kind !== "unread" && !(change.kind === "session" && change.created))
        queue.push({ kind: "unread", sessionId });
    }
    if (change.kind === "delta") {
      const earlier = growing.get(change.messageId);
      if (earlier?.partId === change.partId && earlier.sessionId === sessionId) {
        earlier.text += change.text;
        return;
      }
      growing.set(change.messageId, change);
    } else if (change.kind === "part") growing.delete(change.messageId);
    queue.push(change);
  }

  function addBreak(): void {
    if (queue.at(-1) !== "break") queue.push("break");
    growing.clear();
    followed.clear();
  }

  function giveUp(): void {
    const missed = new Set(queue.flatMap((item) => (item === "break" ? [] : item.sessionId)));
    queue = [];
    bytes = 0;
    failingSince = undefined;
    addBreak();
    for (const sessionId of missed) add({ kind: "unread", sessionId });
  }

  async function write(): Promise<number> {
    const end = queue.indexOf("break");
    const taken = queue.splice(0, end < 0 ? queue.length : end + 1);
    const changes = taken.filter((item) => item !== "break");
    const takenBytes = bytes;
    growing.clear();
    try {
      if (changes.length > 0) ctx.log(await recordLive(ctx.db, changes, engine, ctx.now()));
      taken.splice(0, changes.length);
      if (end >= 0) await recordBreak(ctx.db, engine, ctx.now());
      bytes -= takenBytes;
      failingSince = undefined;
    } catch (error) {
      queue = [...taken, ...queue];
      failingSince ??= ctx.now();
      if (bytes > MOST_QUEUED || ctx.now() - failingSince > KEEP_FAILING_MS) giveUp();
      throw error;
    } finally {
      if (bytes <= MOST_QUEUED) makeRoom();
    }
    if (end >= 0 || changes.some((change) => change.kind !== "delta")) onNews();
    return end >= 0 && queue.length > 0 ? 0 : NEVER;
  }

  return {
    add,
    addBreak,
    write,
    room(read) {
      bytes += read;
      return bytes > MOST_QUEUED ? new Promise((resolve) => (makeRoom = resolve)) : undefined;
    },
  };
}
