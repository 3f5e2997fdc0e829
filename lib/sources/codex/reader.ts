// Reads Codex's transcript lines into patches. This file handles session metadata, and `events.ts` and `responses.ts`
// handle messages.

import { field, numberField, textField } from "../../connection/fields";
import { toSessionId } from "../../transcript/ids";
import { isLine, type JsonlReader, type Line, type Patcher, pickFields, timeOf } from "../jsonl/reader";
import { isBareHeader, toCurrentLineFormat } from "./earliest";
import { readEvent, readUsageRecord } from "./events";
import { readUnshownPrompt } from "./prompts";
import { readCompacted, readResponse } from "./responses";
import { begin, type LineContext, type State } from "./state";

const BOOKKEEPING = new Set(["world_state", "inter_agent_communication_metadata", "session_state"]);
const HEADER = ["cwd", "originator", "cli_version", "source", "thread_source", "model_provider", "git"];

function readHeader(state: State, header: Line, time: number, patcher: Patcher): void {
  const id = toSessionId(textField(header, "id"));
  if (!id) return void patcher.skipConversationLine("“session_meta” with no id");
  // A second header starts a copy of another session, with new timestamps. Further headers belong to that session's own
  // origins.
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
  const branch = textField(header, "git", "branch");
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
    branch: branch ? { text: branch, at: began } : undefined,
    forkOf: parentId ? undefined : toSessionId(textField(header, "forked_from_id")),
    forkedAt: timeOf(header.forked_at),
    restamped: header.forked_at ? true : undefined,
    name: name ? { text: name, at: 0 } : undefined,
    suggestion: task ? { text: task.slice(task.lastIndexOf("/") + 1), at: 0 } : undefined,
    // A rewind starts a new file for the session, whose header says how much of the earlier files still applies.
    rewinds: [{ from: 0, to: began, fromOrdinal: numberField(header, "history_base", "end_ordinal_exclusive") }],
    header: pickFields(header, HEADER),
  });
}

function readTitle(line: Line, patcher: Patcher): void {
  const [id, text] = [toSessionId(textField(line, "id")), textField(line, "thread_name")];
  if (id && text) patcher.describe({ id, name: { text, at: timeOf(line.updated_at) ?? 0 } });
}

function readTurnContext({ state, sessionId, payload, patcher }: LineContext): void {
  const folder = textField(payload, "cwd");
  state.turn = textField(payload, "turn_id") ?? state.turn;
  state.turnId = textField(payload, "turn_id") ?? state.turnId;
  state.model = textField(payload, "model") ?? state.model;
  state.tier = textField(payload, "service_tier") ?? state.tier;
  if (folder) patcher.describe({ id: sessionId, folders: [folder] });
}

const READERS = new Map<string, (context: LineContext, whole: Line) => void>([
  ["turn_context", readTurnContext],
  ["event_msg", readEvent],
  ["token_usage_record", readUsageRecord],
  ["response_item", (context, whole) => readResponse(context, !!field(whole, "metadata", "compaction_output"))],
  ["compacted", readCompacted],
]);

function read(state: State, given: Line, patcher: Patcher): void {
  if (typeof given.thread_name === "string") return void readTitle(given, patcher);
  const whole = given.payload ? given : toCurrentLineFormat(given, state.time + 1);
  const [type = "", time, { payload }] = [textField(whole, "type"), timeOf(whole.timestamp), whole];
  if (BOOKKEEPING.has(type)) return;
  const reader = READERS.get(type);
  if (!reader && type !== "session_meta") return void patcher.skip(type ? `of type “${type}”` : "of no type");
  if (time === undefined || !isLine(payload))
    return void patcher.skipConversationLine(`“${type}” with no time or content`);
  state.time = time;
  if (!reader) return void readHeader(state, payload, time, patcher);
  const sessionId = state.id;
  if (!sessionId) return void patcher.skipConversationLine("above the session's first line");
  if ((numberField(whole, "ordinal") ?? 0) < (state.ownFrom ?? 0)) return;
  const { internal_chat_message_metadata_passthrough: _, ...kept } = payload;
  const line = { ...pickFields(whole, ["timestamp", "ordinal", "type"]), payload: kept };
  const context = { state, sessionId, line, payload: kept, time, patcher };
  if (type === "response_item") readUnshownPrompt(context);
  reader(context, whole);
}

export const jsonlReader: JsonlReader<State> = {
  owns: (line) => line.type === "session_meta" || isBareHeader(line) || !!(line.id && line.thread_name),
  begin,
  read,
};
