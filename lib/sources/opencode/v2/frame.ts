// The type of an `/api/event` event, and helpers that several event handlers share.
import * as v from "valibot";
import type { LiveChange } from "../../../transcript/changes";
import { isId, type SessionId, TimeSchema } from "../../../transcript/ids";
import { toMessage } from "./records";
import { FORMAT, MessageSchema } from "./shapes";

/** An event about a session. */
export interface Frame {
  /** The event's type without the "session." prefix. */
  type: string;
  sessionId: SessionId;
  data: Record<string, unknown>;
  /** The event as it came, with its `id`, `created` and `metadata`. */
  event: Record<string, unknown>;
}

export function idIn({ data }: Frame, key: string): string {
  const id = data[key];
  if (!isId(id)) throw new Error(key);
  return id;
}

export const timeOf = ({ event }: Frame): number => v.parse(v.object({ created: TimeSchema }), event).created;

/** The id of the message that the engine creates from this event. */
export const ownId = ({ event }: Frame): string => String(event.id).replace(/^evt_/, "msg_");

/** Drops undefined fields as JSON would, so that the record equals what a read returns. */
export const withoutUndefined = (record: object): object =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));

/** The changes for a message that the engine has added at the end of the session. */
export function appended({ sessionId }: Frame, message: object): LiveChange[] {
  const { parts, ...head } = toMessage(v.parse(MessageSchema, withoutUndefined(message)));
  const where = { sessionId, messageId: head.id, format: FORMAT };
  return [
    { ...where, kind: "message", head, appended: true },
    ...parts.map((part): LiveChange => ({ ...where, kind: "part", part })),
  ];
}

/** Asks for the session to be read, when an event does not contain everything. */
export const unread = ({ sessionId }: Frame): LiveChange => ({ kind: "unread", sessionId });
