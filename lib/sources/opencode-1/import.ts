// Reading what `opencode export` writes, from any 1.x version of the engine.
import * as v from "valibot";
import { field, textField } from "../../connection/fields";
import type { SessionId } from "../../transcript/ids";
import type { FileSession } from "../source";
import { EXPORT_AGAIN } from "./advice";
import { toMessage, toSession } from "./records";
import { type EngineMessage, EngineMessageSchema, type SessionInfo, SessionInfoSchema } from "./shapes";

/** Where the object or list that opens at `start` closes. */
function endOf(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let i = start; i < text.length; i++) {
    const char = text[i];
    if (quoted && char === "\\") i++;
    else if (char === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return i + 1;
  }
  return undefined;
}

/** The JSON in a text. The engine prints a line above it, a shell may add one below, and `>>` puts exports in a row. */
function jsonIn(text: string): unknown[] {
  const opening = /(?:\[\s*)?\{\s*"/g;
  const values: unknown[] = [];
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const end = endOf(text, found.index);
    if (!end) throw new Error(`The file is cut short, as happens when an export goes through a pipe. ${EXPORT_AGAIN}`);
    try {
      values.push(JSON.parse(text.slice(found.index, end)));
    } catch (error) {
      throw new Error(`The file's JSON is damaged (${error instanceof Error && error.message}). ${EXPORT_AGAIN}`);
    }
    opening.lastIndex = end;
  }
  return values;
}

const fieldsOf = (value: unknown): object => (typeof value === "object" && value !== null ? value : {});

function checked<T>(schema: v.GenericSchema<unknown, T>, value: unknown, what: string): T {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw new Error(`${what} has ${issue.input === undefined ? "no" : "an invalid"} “${v.getDotPath(issue)}”.`);
}

/** A message's session and its parts' ids follow from where they stand, so the file may leave them out. */
function readMessage(raw: unknown, index: number, sessionID: unknown): EngineMessage {
  const listed = field(raw, "parts") ?? [];
  const withId = (part: unknown, i: number): object => ({
    id: `${textField(raw, "info", "id")}-${i}`,
    ...fieldsOf(part),
  });
  const info = { sessionID, ...fieldsOf(field(raw, "info")) };
  const message = checked(
    EngineMessageSchema,
    { info, parts: Array.isArray(listed) ? listed.map(withId) : listed },
    `Message ${index + 1}`,
  );
  if (sessionID !== undefined && message.info.sessionID !== sessionID)
    throw new Error(`Message ${index + 1} belongs to another session, ${message.info.sessionID}.`);
  return message;
}

/** It carries no time of update, so that the engine's own description replaces it. */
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
  const { id } = checked(v.pick(SessionInfoSchema, ["id"]), fieldsOf(described), "The session");
  const messages = listed.map((raw, i) => readMessage(raw, i, id));
  const info = checked(SessionInfoSchema, { ...rebuild(id, messages), ...described }, "The session");
  return [{ session: toSession(info), rebuilt: false, messages: messages.map(toMessage) }];
}

export const readExport = (text: string): FileSession[] => jsonIn(text).flatMap(sessionsIn);
