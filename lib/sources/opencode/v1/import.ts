// Reads what `opencode export` writes, from any 1.x version.
import * as v from "valibot";
import { field, textField } from "../../../connection/fields";
import type { SessionId } from "../../../transcript/ids";
import { type FileContent, parseOrExplain } from "../../import/file-content";
import type { FileSession } from "../../source";
import { toMessage, toSession } from "./records";
import { type EngineMessage, EngineMessageSchema, type SessionInfo, SessionInfoSchema } from "./shapes";

const fieldsOf = (value: unknown): object => (typeof value === "object" && value !== null ? value : {});

/** A file may omit a message's session id and its parts' ids, which follow from their position. */
function readMessage(raw: unknown, index: number, sessionID: unknown): EngineMessage {
  const listed = field(raw, "parts") ?? [];
  const withId = (part: unknown, i: number): object => ({
    id: `${textField(raw, "info", "id")}-${i}`,
    ...fieldsOf(part),
  });
  const info = { sessionID, ...fieldsOf(field(raw, "info")) };
  const message = parseOrExplain(
    EngineMessageSchema,
    { info, parts: Array.isArray(listed) ? listed.map(withId) : listed },
    `Message ${index + 1}`,
  );
  if (sessionID !== undefined && message.info.sessionID !== sessionID)
    throw new Error(`Message ${index + 1} belongs to another session, ${message.info.sessionID}.`);
  return message;
}

/** Builds a session record from its messages. It has no `updated` time, so the engine's own record will replace it. */
function rebuild(id: SessionId, messages: EngineMessage[]): SessionInfo {
  const inOrder = messages.toSorted((a, b) => a.info.time.created - b.info.time.created);
  const prompt = inOrder.find(({ info }) => info.role === "user")?.parts.find((part) => part.text && !part.synthetic);
  return {
    id,
    title: prompt?.text?.trim().slice(0, 80).split(/\r?\n/)[0],
    directory: inOrder.map(({ info }) => textField(info, "path", "cwd")).find(Boolean),
    time: { created: inOrder[0]?.info.time.created ?? 0 },
  };
}

function fromMessages(listed: unknown[]): FileSession[] {
  const bySession = new Map<SessionId, EngineMessage[]>();
  for (const [i, raw] of listed.entries()) {
    const message = readMessage(raw, i, undefined);
    if (!bySession.get(message.info.sessionID)?.push(message)) bySession.set(message.info.sessionID, [message]);
  }
  return [...bySession].map(([id, messages]) => ({
    session: toSession(rebuild(id, messages)),
    rebuilt: true,
    messages: messages.map(toMessage),
  }));
}

function sessionsIn(value: unknown): FileSession[] {
  if (Array.isArray(value)) return field(value[0], "info", "role") ? fromMessages(value) : value.flatMap(sessionsIn);
  const [described, listed] = [field(value, "info"), field(value, "messages")];
  if (!Array.isArray(listed)) return [];
  if (!described) return sessionsIn(listed);
  const { id } = parseOrExplain(v.pick(SessionInfoSchema, ["id"]), fieldsOf(described), "The session");
  const messages = listed.map((raw, i) => readMessage(raw, i, id));
  const info = parseOrExplain(SessionInfoSchema, { ...rebuild(id, messages), ...described }, "The session");
  return [{ session: toSession(info), rebuilt: false, messages: messages.map(toMessage) }];
}

export const readExport = (file: FileContent): FileSession[] => file.takeJson(() => true).flatMap(sessionsIn);
