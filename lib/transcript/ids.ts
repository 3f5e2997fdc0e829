import * as v from "valibot";

/** A session's id, as its agent assigned it. */
export type SessionId = string & v.Brand<"EngineSession">;
/** A session's id on the memory server, as the server confirmed it. */
export type MemoryId = string & v.Brand<"MemorySession">;

export const isId = (value: unknown): value is string =>
  typeof value === "string" && value !== "" && value.length <= 256;
export const isSessionId = (value: unknown): value is SessionId => isId(value);

export const IdSchema = v.custom<string>(isId, "Expected an id");
export const SessionIdSchema = v.custom<SessionId>(isId, "Expected an id");
export const MemoryIdSchema = v.custom<MemoryId>(isId, "Expected an id");

/** Milliseconds since 1970, within the range of a `Date`. */
export const TimeSchema = v.pipe(v.number(), v.minValue(0), v.maxValue(8.64e15));

export const toSessionId = (text: string | undefined): SessionId | undefined => (isSessionId(text) ? text : undefined);

/** A message's id is unique only within its session, because a fork can contain copies with the same ids. */
export type MessageKey = [sessionId: SessionId, id: string];

/** A message's place in its session. */
export interface Position {
  /** The sort key. The source assigns it, because neither ids nor times are in order in every agent. */
  order: number;
  /** Breaks ties. */
  id: string;
}

const byId = (a: Position, b: Position): number => (a.id < b.id ? -1 : Number(a.id > b.id));

export const byPosition = (a: Position, b: Position): number => a.order - b.order || byId(a, b);

export const positionOf = ({ order, id }: Position): Position => ({ order, id });

export const isUpTo = (position: Position, last: Position | undefined): boolean =>
  !!last && byPosition(position, last) <= 0;

export const laterOf = (one: Position | undefined, other: Position): Position =>
  positionOf(one && isUpTo(other, one) ? one : other);
