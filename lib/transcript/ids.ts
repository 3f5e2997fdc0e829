import * as v from "valibot";

/** A session as the engine names it. */
export type SessionId = string & v.Brand<"EngineSession">;
/** A session as the memory server has confirmed it. */
export type MemoryId = string & v.Brand<"MemorySession">;

export const isId = (value: unknown): value is string =>
  typeof value === "string" && value !== "" && value.length <= 256;
export const isSessionId = (value: unknown): value is SessionId => isId(value);

export const IdSchema = v.custom<string>(isId, "Expected an id");
export const SessionIdSchema = v.custom<SessionId>(isId, "Expected an id");
export const MemoryIdSchema = v.custom<MemoryId>(isId, "Expected an id");

export const toSessionId = (text: string | undefined): SessionId | undefined => (isSessionId(text) ? text : undefined);

/** A message's place in its session. The engine's ids wrap around, so they only break ties. */
export interface Position {
  created: number;
  id: string;
}

export function byPosition(a: Position, b: Position): number {
  return a.created - b.created || (a.id < b.id ? -1 : a.id > b.id ? 1 : 0);
}
