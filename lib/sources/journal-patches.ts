// What a stretch of a journal says of each session and message, and how that is laid over what is held.

import { numberField } from "../connection/fields";
import { isId, type Position, type SessionId } from "../transcript/ids";
import type { Interpreter } from "../transcript/interpreter";
import { orderAfter } from "../transcript/order";
import type { Raw, SourceMessage, SourcePart } from "../transcript/raw";
import type { MessageRef, Patcher } from "./journal";
import { type JournalSession, joinSessions } from "./journal-session";

export interface MessagePatch {
  id: string;
  /** Absent if it began in an earlier stretch. */
  opened?: { order: number; info: object };
  amended: object;
  endedAt: number;
  parts: Map<string, object>;
}

export interface SessionPatch {
  info: JournalSession;
  messages: Map<string, MessagePatch>;
}

export interface Patches {
  format: string;
  sessions: Map<SessionId, SessionPatch>;
  /** How many lines of each kind were not understood. */
  skipped: Map<string, number>;
  /** Those of the kinds that leave a hole in the conversation. */
  lost: Set<string>;
}

export const noPatches = (format: string): Patches => ({
  format,
  sessions: new Map(),
  skipped: new Map(),
  lost: new Set(),
});

/** A file can make up any number of kinds. */
const MOST_KINDS = 50;
const LONGEST_KIND = 80;

export function countSkipped(skipped: Map<string, number>, what: string, count = 1): void {
  const name = what.slice(0, LONGEST_KIND);
  const kind = skipped.has(name) || skipped.size < MOST_KINDS ? name : "other kinds";
  skipped.set(kind, (skipped.get(kind) ?? 0) + count);
}

function withoutUndefined(record: object): object {
  const defined: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(record)) if (value !== undefined) defined[key] = value;
  return defined;
}

/** `place.last` is the position of the file's latest message, which the next one follows whatever its time. */
export function createPatcher({ sessions, skipped, lost }: Patches, place: { last?: Position }): Patcher {
  function sessionOf(id: SessionId): SessionPatch {
    const session = sessions.get(id) ?? { info: { id }, messages: new Map() };
    sessions.set(id, session);
    return session;
  }
  function describe(told: JournalSession): void {
    const session = sessionOf(told.id);
    session.info = joinSessions(session.info, told);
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
    lose(what) {
      countSkipped(skipped, what);
      lost.add(what);
    },
  };
}

export interface Held {
  order: number;
  info: Raw | null;
  parts: readonly SourcePart[];
}

/**
 * What is held keeps its place and its fields, since a memory server may have them, and the file may be a masked export.
 * Undefined for the rest of a message that we never had, or have deleted.
 */
export function patched(
  { format, interpreter }: { format: string; interpreter: Interpreter },
  { id, opened, amended, endedAt, parts: added }: MessagePatch,
  held?: Held,
): SourceMessage | undefined {
  const order = held?.order ?? opened?.order;
  if (order === undefined || !isId(id)) return undefined;
  const end = Math.max(endedAt, numberField(held?.info, "endedAt") ?? 0);
  const info = { ...opened?.info, ...held?.info, ...amended, ...(end > 0 && { endedAt: end }) };
  const parts = new Map<string, object>(held?.parts.map((part) => [part.id, part.data]));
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
