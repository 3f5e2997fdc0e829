import * as v from "valibot";

const id = v.pipe(v.string(), v.nonEmpty(), v.maxLength(256));

export const SessionIdSchema = v.pipe(id, v.brand("EngineSession"));
export const MemoryIdSchema = v.pipe(id, v.brand("MemorySession"));
export const IdSchema = id;

/** A session as the engine names it. */
export type SessionId = v.InferOutput<typeof SessionIdSchema>;
/** A session as the memory server has confirmed it. */
export type MemoryId = v.InferOutput<typeof MemoryIdSchema>;

export function toSessionId(text: string | undefined): SessionId | undefined {
  const parsed = v.safeParse(SessionIdSchema, text);
  return parsed.success ? parsed.output : undefined;
}

/** A message's place in its session. The engine's ids wrap around, so they only break ties. */
export interface Position {
  created: number;
  id: string;
}

export function byPosition(a: Position, b: Position): number {
  return a.created - b.created || (a.id < b.id ? -1 : a.id > b.id ? 1 : 0);
}
