// The state that the reader keeps between Claude Code's lines, and how it decides which session a line belongs to.

import { textField } from "../../connection/fields";
import { type SessionId, toSessionId } from "../../transcript/ids";
import { type Line, type MessageRef, setBounded } from "../jsonl/reader";
import type { Branches } from "./branches";

export interface Thread extends Branches {
  id: SessionId;
  prompt?: string;
  /** The id of the latest message, if that is an answer. `boundary` is set instead if it is a compaction marker. */
  answer?: string;
  boundary?: string;
  /** Recalls that arrived before their prompt. */
  earlyRecalls: { uuid: string; data: object }[];
}

export interface CallRef extends MessageRef {
  partId: string;
}

export interface State {
  /** The subagent that the file is named after. */
  named?: SessionId;
  /** The first timestamp in the file. `time` is the latest. */
  began?: number;
  time: number;
  /** Recent line ids, because a line can be written twice. An older repeat is applied again, which changes nothing. */
  seen: Map<string, true>;
  threads: Map<SessionId, Thread>;
  /** The tool calls that have no result yet, by call id. */
  calls: Map<string, CallRef>;
  /**
   * Version 1 gives subagents no ids. `sidechains` maps each line to its subagent, and `tasks` maps a task's hash to
   * its call.
   */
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

/** A subagent without an id gets the id of its first line. */
function subagentOf({ sidechains }: State, line: Line, uuid: string): SessionId | undefined {
  const reportedId = toSessionId(textField(line, "agentId"));
  if (reportedId) return reportedId;
  const id = sidechains.get(textField(line, "parentUuid") ?? "") ?? toSessionId(uuid);
  if (id) setBounded(sidechains, uuid, id);
  return id;
}

export function threadOf(state: State, line: Line, uuid: string): Thread | undefined {
  const id = line.isSidechain ? subagentOf(state, line, uuid) : toSessionId(textField(line, "sessionId"));
  if (!id) return undefined;
  const thread = state.threads.get(id) ?? { id, tail: [], points: new Map(), earlyRecalls: [] };
  setBounded(state.threads, id, thread);
  return thread;
}
