// Codex's lines, as patches: what they say of sessions. `events.ts` and `responses.ts` have what they say of messages.

import { field, numberField, textField } from "../../connection/fields";
import { toSessionId } from "../../transcript/ids";
import { isLine, type Journal, type Line, type Patcher, pick, timeOf } from "../journal";
import { isBareHeader, wrapped } from "./earliest";
import { readEvent, readUsageRecord } from "./events";
import { readUnshownPrompt } from "./prompts";
import { readCompacted, readResponse } from "./responses";
import { begin, type State, type Step } from "./state";

const BOOKKEEPING = new Set(["world_state", "inter_agent_communication_metadata", "session_state"]);
const HEADER = ["cwd", "originator", "cli_version", "source", "thread_source", "model_provider", "git"];

function readHeader(state: State, header: Line, time: number, patcher: Patcher): void {
  const id = toSessionId(textField(header, "id"));
  if (!id) return void patcher.lose("“session_meta” with no id");
  // A second one starts a copy, with new times. Those after it are of the sessions that its origin came from.
  if (state.id) {
    if (id === state.id || state.ownFrom !== undefined || state.holdsCopy) return;
    state.holdsCopy = true;
    return void patcher.describe({ id: state.id, forkOf: id, restamped: true });
  }
  const spawner = textField(header, "source", "subagent", "thread_spawn", "parent_thread_id");
  const parentId = toSessionId(textField(header, "parent_thread_id") ?? spawner);
  const began = timeOf(header.timestamp) ?? time;
  const [folder, name, task] = [
    textField(header, "cwd"),
    textField(header, "thread_name"),
    textField(header, "agent_path"),
  ];
  state.id = id;
  state.isSubagent = !!parentId;
  state.ownFrom = numberField(header, "subagent_history_start_ordinal");
  state.provider = textField(header, "model_provider");
  state.isScripted = header.source === "exec";
  patcher.describe({
    id,
    began,
    parentId,
    folders: folder ? [folder] : undefined,
    forkOf: parentId ? undefined : toSessionId(textField(header, "forked_from_id")),
    forkedAt: timeOf(header.forked_at),
    restamped: header.forked_at ? true : undefined,
    name: name ? { text: name, at: 0 } : undefined,
    suggestion: task ? { text: task.slice(task.lastIndexOf("/") + 1), at: 0 } : undefined,
    // A rewind begins another file for the session, which says how much of the earlier ones still counts.
    rewinds: [{ from: 0, to: began, fromOrdinal: numberField(header, "history_base", "end_ordinal_exclusive") }],
    header: pick(header, HEADER),
  });
}

function readTitle(line: Line, patcher: Patcher): void {
  const [id, text] = [toSessionId(textField(line, "id")), textField(line, "thread_name")];
  if (id && text) patcher.describe({ id, name: { text, at: timeOf(line.updated_at) ?? 0 } });
}

function readTurnContext({ state, sessionId, payload, patcher }: Step): void {
  const folder = textField(payload, "cwd");
  state.turn = textField(payload, "turn_id") ?? state.turn;
  state.turnId = textField(payload, "turn_id") ?? state.turnId;
  state.model = textField(payload, "model") ?? state.model;
  if (folder) patcher.describe({ id: sessionId, folders: [folder] });
}

const READERS = new Map<string, (step: Step, whole: Line) => void>([
  ["turn_context", readTurnContext],
  ["event_msg", readEvent],
  ["token_usage_record", readUsageRecord],
  ["response_item", (step, whole) => readResponse(step, !!field(whole, "metadata", "compaction_output"))],
  ["compacted", readCompacted],
]);

function read(state: State, given: Line, patcher: Patcher): void {
  if (typeof given.thread_name === "string") return void readTitle(given, patcher);
  const whole = given.payload ? given : wrapped(given, state.time + 1);
  const [type = "", time, { payload }] = [textField(whole, "type"), timeOf(whole.timestamp), whole];
  if (BOOKKEEPING.has(type)) return;
  const reader = READERS.get(type);
  if (!reader && type !== "session_meta") return void patcher.skip(type ? `of type “${type}”` : "of no type");
  if (time === undefined || !isLine(payload)) return void patcher.lose(`“${type}” with no time or content`);
  state.time = time;
  if (!reader) return void readHeader(state, payload, time, patcher);
  const sessionId = state.id;
  if (!sessionId) return void patcher.lose("above the session's first line");
  if ((numberField(whole, "ordinal") ?? 0) < (state.ownFrom ?? 0)) return;
  const { internal_chat_message_metadata_passthrough: _, ...kept } = payload;
  const line = { ...pick(whole, ["timestamp", "ordinal", "type"]), payload: kept };
  const step = { state, sessionId, line, payload: kept, time, patcher };
  if (type === "response_item") readUnshownPrompt(step);
  reader(step, whole);
}

export const journal: Journal<State> = {
  owns: (line) => line.type === "session_meta" || isBareHeader(line) || !!(line.id && line.thread_name),
  begin,
  read,
};
