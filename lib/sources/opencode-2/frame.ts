// One event of `/api/event`, and the changes that are made of more than one kind of event.
import * as v from "valibot";
import type { LiveChange } from "../../transcript/changes";
import { isId, type SessionId, TimeSchema } from "../../transcript/ids";
import { toMessage } from "./records";
import { FORMAT, MessageSchema } from "./shapes";

/** An event about a session. */
export interface Frame {
  /** Without "session." before it. */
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

/** The id of a message that the engine makes of this event. */
export const ownId = ({ event }: Frame): string => String(event.id).replace(/^evt_/, "msg_");

/** As JSON would carry it, so that it equals what a read gives. */
export const defined = (record: object): object =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));

/** The engine has put this message at the end of the session. */
export function appended({ sessionId }: Frame, message: object): LiveChange[] {
  const { parts, ...head } = toMessage(v.parse(MessageSchema, defined(message)));
  const where = { sessionId, messageId: head.id, format: FORMAT };
  return [
    { ...where, kind: "message", head, appended: true },
    ...parts.map((part): LiveChange => ({ ...where, kind: "part", part })),
  ];
}

/** What the event does not tell in full is read. */
export const unread = ({ sessionId }: Frame): LiveChange => ({ kind: "unread", sessionId });
