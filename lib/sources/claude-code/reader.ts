// Reads Claude Code's transcript lines into patches. This file handles session metadata, and `messages.ts` handles
// messages.

import { textField } from "../../connection/fields";
import { isId, toSessionId } from "../../transcript/ids";
import { type JsonlReader, type Line, type Patcher, pickFields, setBounded, timeOf } from "../jsonl/reader";
import { trackBranch } from "./branches";
import { type LineContext, readMessageLine } from "./messages";
import { readProgress } from "./progress";
import { begin, type State, threadOf } from "./state";

const CONVERSATION = new Set(["user", "assistant", "system", "attachment"]);

/** Line types that are ignored. They contain built-in prompts, settings, or repeats of the user's words. */
const BOOKKEEPING =
  /^(?:api-request.*|file-history-.*|(?:attribution|context-collapse)-.*|queue-operation|last-prompt|tools-used|call-started|atis-latch|agent-(?:name|color|setting)|mode|permission-mode|tag|pr-link|worktree-state|content-replacement)$/;

/**
 * Version 1 puts titles at the top of a file, keyed by a session's last line. They contain conversation text, so they
 * are kept out of the stored state.
 */
const summaries = new WeakMap<State, Map<unknown, string>>();

function readTitle(state: State, line: Line, patcher: Patcher): boolean {
  const id = toSessionId(textField(line, "sessionId"));
  // A title line has no timestamp, so it counts as just after the previous line.
  const titled = (key: string): { text: string; at: number } | undefined => {
    const text = textField(line, key);
    return text ? { text, at: ++state.time } : undefined;
  };
  if (line.type === "custom-title" && id) patcher.describe({ id, name: titled("customTitle") });
  else if (line.type === "ai-title" && id) patcher.describe({ id, suggestion: titled("aiTitle") });
  else if (line.type === "summary")
    summaries.set(state, (summaries.get(state) ?? new Map()).set(line.leafUuid, textField(line, "summary")));
  else if (!line.type && line.agentType && state.named)
    patcher.describe({ id: state.named, suggestion: titled("description") });
  else return false;
  return true;
}

/**
 * A fork copies its history and marks some of the copied lines. Version 1 marks none, but gives them all the same
 * timestamp.
 */
function noteIfCopy({ state, thread, line, time, patcher }: LineContext): void {
  const origin = textField(line, "forkedFrom", "sessionId") ?? textField(line, "requestSessionId");
  const forkOf = origin === line.sessionId ? undefined : toSessionId(origin);
  const restamped = (line.type === "assistant" && time === state.began && isVersion1(line)) || undefined;
  const forkedAt = Math.max(time + 1, state.began ?? 0);
  if (forkOf || restamped) patcher.describe({ id: thread.id, forkOf, forkedAt, restamped });
}

const isVersion1 = (line: Line): boolean => /^[01]\./.test(textField(line, "version") ?? "");

function readConversation(context: LineContext): void {
  const { state, thread, line, uuid, time, patcher } = context;
  const { id } = thread;
  if (state.seen.has(uuid)) return;
  setBounded(state.seen, uuid, true, 500);
  const kind = readMessageLine(context);
  const [folder, summary] = [textField(line, "cwd"), summaries.get(state)?.get(uuid)];
  const branch = textField(line, "gitBranch");
  // Version 1 cannot rewind within a file, and starts a new root after /clear.
  const parent = isVersion1(line) ? undefined : line.parentUuid === null ? "" : textField(line, "parentUuid");
  const from = trackBranch(thread, kind, { uuid, parent, time });
  patcher.describe({
    id,
    folders: folder ? [folder] : undefined,
    branch: branch ? { text: branch, at: time } : undefined,
    parentId: line.isSidechain ? toSessionId(textField(line, "sessionId")) : undefined,
    fileCreated: state.began,
    inBackground: line.sessionKind === "bg" || undefined,
    rewinds: from === undefined ? undefined : [{ from, to: time }],
    suggestion: summary ? { text: summary, at: time } : undefined,
  });
  if (!line.isSidechain) noteIfCopy(context);
}

function readTotals(state: State, line: Line, patcher: Patcher): void {
  const id = toSessionId(textField(line, "sessionId"));
  if (id) patcher.describe({ id, totals: { ...pickFields(line, ["totalCostUSD", "modelUsage"]), at: state.time } });
}

function read(state: State, line: Line, patcher: Patcher): void {
  const [type = "", time] = [textField(line, "type"), timeOf(line.timestamp)];
  state.began ??= time;
  state.time = Math.max(state.time, time ?? 0);
  if (CONVERSATION.has(type)) {
    const { uuid } = line;
    const thread = isId(uuid) && threadOf(state, line, uuid);
    if (thread && time !== undefined) readConversation({ state, thread, line, uuid, time, patcher });
    else patcher.skipConversationLine(`“${type}” with no id or time`);
  } else if (type === "relocated") {
    const [id, folder] = [toSessionId(textField(line, "sessionId")), textField(line, "relocatedCwd")];
    if (id && folder) patcher.describe({ id, folders: [folder] });
  } else if (type === "progress") readProgress(line, patcher);
  else if (type === "cost-state") readTotals(state, line, patcher);
  else if (!BOOKKEEPING.test(type) && !readTitle(state, line, patcher))
    patcher.skip(type ? `of type “${type}”` : "of no type");
}

export const jsonlReader: JsonlReader<State> = {
  owns: ({ type, sessionId, leafUuid, snapshot, agentType }) =>
    typeof type === "string" ? !!(sessionId ?? leafUuid ?? snapshot) : typeof agentType === "string",
  begin,
  read,
  ignoredPrefixes: ['{"type":"api-request', '{"type":"file-history-'],
};
