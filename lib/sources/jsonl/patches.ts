// Patches collect what a section of a transcript file says about each session and message, so that it can be merged
// with what is stored.

import { numberField } from "../../connection/fields";
import { isId, type Position, type SessionId } from "../../transcript/ids";
import type { Interpreter } from "../../transcript/interpreter";
import { orderAfter } from "../../transcript/order";
import type { Raw, SourceMessage, SourcePart } from "../../transcript/raw";
import type { MessageRef, Patcher } from "./reader";
import { type JsonlSession, joinSessions } from "./session";

export interface MessagePatch {
  id: string;
  /** Absent if the message began in an earlier section of the file. */
  opened?: { order: number; info: object };
  amended: object;
  endedAt: number;
  parts: Map<string, object>;
}

export interface SessionPatch {
  info: JsonlSession;
  messages: Map<string, MessagePatch>;
}

export interface Patches {
  format: string;
  sessions: Map<SessionId, SessionPatch>;
  /** The number of lines of each kind that were not understood. */
  skipped: Map<string, number>;
  /** The skipped kinds that were part of the conversation, and so leave a gap in it. */
  lost: Set<string>;
}

export const emptyPatches = (format: string): Patches => ({
  format,
  sessions: new Map(),
  skipped: new Map(),
  lost: new Set(),
});

/** A limit, because a file can contain any number of unknown kinds. */
const MAX_KINDS = 50;
const MAX_KIND_LENGTH = 80;

export function countSkipped(skipped: Map<string, number>, what: string, count = 1): void {
  const name = what.slice(0, MAX_KIND_LENGTH);
  const kind = skipped.has(name) || skipped.size < MAX_KINDS ? name : "other kinds";
  skipped.set(kind, (skipped.get(kind) ?? 0) + count);
}

function withoutUndefined(record: object): object {
  const defined: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(record)) if (value !== undefined) defined[key] = value;
  return defined;
}

/** `place.last` is the position of the file's latest message. The next message sorts after it, whatever its time. */
export function createPatcher({ sessions, skipped, lost }: Patches, place: { last?: Position }): Patcher {
  function sessionOf(id: SessionId): SessionPatch {
    const session = sessions.get(id) ?? { info: { id }, messages: new Map() };
    sessions.set(id, session);
    return session;
  }
  function describe(update: JsonlSession): void {
    const session = sessionOf(update.id);
    session.info = joinSessions(session.info, update);
  }
  function patchOf({ sessionId, id }: MessageRef): MessagePatch {
    const { messages } = sessionOf(sessionId);
    const patch = messages.get(id) ?? { id, amended: {}, endedAt: 0, parts: new Map() };
    messages.set(id, patch);
    return patch;
  }
  return {
    describe,
    open(message, created, info) {
      const patch = patchOf(message);
      if (patch.opened) return;
      place.last = { id: message.id, order: orderAfter(place.last, { id: message.id, order: created }) };
      patch.opened = { order: place.last.order, info: withoutUndefined(info) };
      describe({ id: message.sessionId, began: created, updated: created });
    },
    amend: (message, info) => void Object.assign(patchOf(message).amended, withoutUndefined(info)),
    add(message, partId, time, data) {
      const patch = patchOf(message);
      patch.parts.set(partId, { ...withoutUndefined(data), ...patch.parts.get(partId) });
      patch.endedAt = Math.max(patch.endedAt, time);
    },
    skip: (what) => countSkipped(skipped, what),
    skipConversationLine(what) {
      countSkipped(skipped, what);
      lost.add(what);
    },
  };
}

export interface StoredVersion {
  order: number;
  info: Raw | null;
  parts: readonly SourcePart[];
}

/**
 * Stored fields and positions win, because a memory server may have them and the file may be a masked export. Undefined
 * if the patch continues a message that was never stored, or was deleted.
 */
export function applyMessagePatch(
  { format, interpreter }: { format: string; interpreter: Interpreter },
  { id, opened, amended, endedAt, parts: added }: MessagePatch,
  stored?: StoredVersion,
): SourceMessage | undefined {
  const order = stored?.order ?? opened?.order;
  if (order === undefined || !isId(id)) return undefined;
  const end = Math.max(endedAt, numberField(stored?.info, "endedAt") ?? 0);
  const info = { ...opened?.info, ...stored?.info, ...amended, ...(end > 0 && { endedAt: end }) };
  const parts = new Map<string, object>(stored?.parts.map((part) => [part.id, part.data]));
  for (const [partId, data] of added) parts.set(partId, { ...data, ...parts.get(partId) });
  return {
    id,
    order,
    format,
    info,
    about: interpreter.message(info),
    parts: [...parts].map(([partId, data]) => ({ id: partId, data })),
  };
}
