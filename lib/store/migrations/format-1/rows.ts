// The rows of format 1 that differ from the current ones. Format 1 recorded only OpenCode 1, so it stored no format
// names, ordered messages by time, and kept each part's id inside its data.

import * as v from "valibot";
import type { BacklogRow } from "../../../recording/model/history";
import { FALLBACK_SOURCE } from "../../../sources/agents";
import type { Position } from "../../../transcript/ids";
import type { Chunk, Message, MessageBody } from "../../../transcript/message";
import type { PartFlags, Raw } from "../../../transcript/raw";
import type { CompletedRead, Session } from "../../../transcript/session";

const { format, interpreter } = FALLBACK_SOURCE;

interface Format1Position {
  id: string;
  created: number;
}

export interface Format1Session
  extends Omit<Session, "format" | "about" | "last" | "lastAnswer" | "revertedFrom" | "overflows" | "read"> {
  read?: Omit<CompletedRead, "format">;
  secondRuntime?: true;
  last?: Format1Position;
  lastAnswer?: Format1Position;
  revertedFrom?: Format1Position;
  overflows: { at: Format1Position; repeat?: string }[];
}

export interface Format1Message extends Omit<Message, "format" | "about" | "order" | "pendingOrder"> {
  info: Raw | null;
}

export interface Format1Body {
  messageId: string;
  parts: (PartFlags & { data: { id: string } })[];
}

export type Format1Chunk = Omit<Chunk, "sessionId">;

export type Format1BacklogRow = Pick<BacklogRow, "id" | "engine" | "info">;

/** Format 1 had a flag for the only reason it knew why a session cannot be recorded. */
export const unrecordableIf = (secondRuntime: boolean | undefined): string | undefined =>
  !secondRuntime
    ? undefined
    : "it runs on OpenCode's second runtime, whose messages OpenCode does not give out. The TUI, the web UI and the /session routes are recorded.";

const toPosition = ({ id, created }: Format1Position): Position => ({ id, order: created });

export function upgradeSession({
  secondRuntime,
  last,
  lastAnswer,
  revertedFrom,
  overflows,
  read,
  ...session
}: Format1Session): Session {
  return {
    ...session,
    format,

    read: read && { ...read, format },
    about: session.info && interpreter.session(session.info),
    unrecordable: unrecordableIf(secondRuntime),
    last: last && { ...toPosition(last), created: last.created },
    lastAnswer: lastAnswer && toPosition(lastAnswer),
    revertedFrom: revertedFrom && toPosition(revertedFrom),
    overflows: overflows.map((overflow) => ({ ...overflow, at: toPosition(overflow.at) })),
  };
}

/** The message's hashes, receipts and state are unchanged, so nothing is sent again. */
export function upgradeMessage({ info, ...message }: Format1Message): Message {
  return {
    ...message,
    format,
    about: info && interpreter.message(info),
    order: message.created,
    pendingOrder: message.pendingAt,
  };
}

export const upgradeBody = ({ sessionId, id, info }: Format1Message, body: Format1Body | undefined): MessageBody => ({
  sessionId,
  messageId: id,
  info,
  parts: body?.parts.map((part) => ({ ...part, id: part.data.id })) ?? [],
});

/** Format 1 stored the engine's whole listing row. Parsing it drops the fields that must not be kept. */
export function upgradeBacklogRow({ id, engine, info: listed }: Format1BacklogRow): BacklogRow {
  const info = v.parse(interpreter.schemas.session, listed);
  return { id, format, info, about: interpreter.session(info), engine };
}
