// What is remembered between Claude Code's lines, and which session each belongs to.

import { textField } from "../../connection/fields";
import { type SessionId, toSessionId } from "../../transcript/ids";
import { type Line, type MessageRef, remember } from "../journal";
import type { Branches } from "./branches";

export interface Thread extends Branches {
  id: SessionId;
  prompt?: string;
  /** Its latest message, if that is an answer or the boundary of a compaction. */
  answer?: string;
  boundary?: string;
  /** Parts for the next prompt. */
  earlyRecalls: { uuid: string; data: object }[];
}

export interface CallRef extends MessageRef {
  partId: string;
}

export interface State {
  /** The subagent that the file is named after. */
  named?: SessionId;
  /** The first and the latest time in the file. */
  began?: number;
  time: number;
  /** The latest lines, since one can come twice. An older one is laid over itself, which changes nothing. */
  seen: Map<string, true>;
  threads: Map<SessionId, Thread>;
  /** The calls that await their results, by the model's id for them. */
  calls: Map<string, CallRef>;
  /** Version 1 gives subagents no ids. These hold the subagent of each line, and the call of each task by its digest. */
  sidechains: Map<string, SessionId>;
  tasks: Map<string, CallRef>;
}

export const begin = (fileName: string): State => ({
  named: toSessionId(fileName.match(/^agent-([\w-]+)\./)?.[1]),
  time: 0,
  seen: new Map(),
  threads: new Map(),
  calls: new Map(),
  sidechains: new Map(),
  tasks: new Map(),
});

/** One with no id goes by that of its first line. */
function subagentOf({ sidechains }: State, line: Line, uuid: string): SessionId | undefined {
  const told = toSessionId(textField(line, "agentId"));
  if (told) return told;
  const id = sidechains.get(textField(line, "parentUuid") ?? "") ?? toSessionId(uuid);
  if (id) remember(sidechains, uuid, id);
  return id;
}

export function threadOf(state: State, line: Line, uuid: string): Thread | undefined {
  const id = line.isSidechain ? subagentOf(state, line, uuid) : toSessionId(textField(line, "sessionId"));
  if (!id) return undefined;
  const thread = state.threads.get(id) ?? { id, tail: [], points: new Map(), earlyRecalls: [] };
  remember(state.threads, id, thread);
  return thread;
}
