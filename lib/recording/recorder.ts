// Collects one engine's changes and writes them in batches. A break is a point where events may have been missed.
// - Changes are written in order, and a break is written after everything before it.
// - A session's first change after a break marks it unread, so that it is read before it is delivered.
// - The queue is bounded. The stream waits for a slow disk, and if the disk fails the queue is dropped and the sessions
//   are read again.

import type { JobContext } from "../jobs/context";
import { NEVER } from "../jobs/loop";
import { asLiveWork } from "../jobs/pacer";
import { recordLive, recordStreamBreak } from "../store/recording/record-engine";
import type { LiveChange } from "../transcript/changes";
import type { SessionId } from "../transcript/ids";

/** Counted in bytes of the stream. */
const MAX_QUEUED_BYTES = 8_000_000;
const KEEP_FAILING_MS = 30_000;
const MAX_SEEN_SESSIONS = 5000;

type Delta = Extract<LiveChange, { kind: "delta" }>;

export interface Recorder {
  add(change: LiveChange): void;
  /** Events may have been missed at this point. */
  addBreak(): void;
  /** Counts bytes that were read. If the queue is full, returns a promise that resolves when there is room. */
  waitForRoom(bytes: number): Promise<void> | undefined;
  /** Writes one batch, and resolves with the time for the next. */
  write(): Promise<number>;
}

export function createRecorder(ctx: JobContext, engine: string): Recorder {
  let queue: (LiveChange | "break")[] = [];
  let bytes = 0;
  let failingSince: number | undefined;
  let makeRoom = (): void => {};
  /** By message id: the queued delta to which later deltas of the same part are appended. */
  const openDeltas = new Map<string, Delta>();
  const seenSinceBreak = new Set<SessionId>();

  function add(change: LiveChange): void {
    const { sessionId } = change;
    if (!seenSinceBreak.has(sessionId)) {
      if (seenSinceBreak.size >= MAX_SEEN_SESSIONS) seenSinceBreak.clear();
      seenSinceBreak.add(sessionId);
      if (change.kind !== "unread" && !(change.kind === "session" && change.created))
        queue.push({ kind: "unread", sessionId });
    }
    if (change.kind === "delta") {
      const earlier = openDeltas.get(change.messageId);
      if (earlier?.partId === change.partId && earlier.sessionId === sessionId) {
        earlier.text += change.text;
        return;
      }
      openDeltas.set(change.messageId, change);
    } else if (change.kind === "part") openDeltas.delete(change.messageId);
    queue.push(change);
  }

  function addBreak(): void {
    if (queue.at(-1) !== "break") queue.push("break");
    openDeltas.clear();
    seenSinceBreak.clear();
  }

  function dropQueue(): void {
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
    openDeltas.clear();
    try {
      if (changes.length > 0) ctx.log(await asLiveWork(() => recordLive(ctx.db, changes, engine, ctx.now())));
      taken.splice(0, changes.length);
      if (end >= 0) await recordStreamBreak(ctx.db, engine, ctx.now());
      bytes -= takenBytes;
      failingSince = undefined;
    } catch (error) {
      queue = [...taken, ...queue];
      failingSince ??= ctx.now();
      if (bytes > MAX_QUEUED_BYTES || ctx.now() - failingSince > KEEP_FAILING_MS) dropQueue();
      throw error;
    } finally {
      if (bytes <= MAX_QUEUED_BYTES) makeRoom();
    }
    return end >= 0 && queue.length > 0 ? 0 : NEVER;
  }

  return {
    add,
    addBreak,
    write,
    waitForRoom(read) {
      bytes += read;
      return bytes > MAX_QUEUED_BYTES ? new Promise((resolve) => (makeRoom = resolve)) : undefined;
    },
  };
}
