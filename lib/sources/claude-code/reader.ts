// Claude Code's lines, as patches: what they say of sessions. `messages.ts` has what they say of messages.

import { textField } from "../../connection/fields";
import { isId, toSessionId } from "../../transcript/ids";
import { type Journal, type Line, type Patcher, remember, timeOf } from "../journal";
import { follow } from "./branches";
import { readMessageLine, type Step } from "./messages";
import { begin, type State, threadOf } from "./state";

const CONVERSATION = new Set(["user", "assistant", "system", "attachment"]);

/** These hold built-in prompts, totals, or the user's words over again. */
const BOOKKEEPING =
  /^(?:api-request.*|file-history-.*|(?:attribution|context-collapse)-.*|queue-operation|last-prompt|cost-state|tools-used|call-started|atis-latch|agent-(?:name|color|setting)|progress|mode|permission-mode|tag|pr-link|worktree-state|content-replacement)$/;

/** Version 1 names a session by its last line, above all its lines. They are text, so they stay out of the state. */
const summaries = new WeakMap<State, Map<unknown, string>>();

function readTitle(state: State, line: Line, patcher: Patcher): boolean {
  const id = toSessionId(textField(line, "sessionId"));
  // A title has no time, so it counts as a moment after the line before it.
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

/** A fork copies its history, and marks some of the copies. Version 1 marks none, but stamps them all with one time. */
function noteIfCopy({ state, thread, line, time, patcher }: Step): void {
  const origin = textField(line, "forkedFrom", "sessionId") ?? textField(line, "requestSessionId");
  const forkOf = origin === line.sessionId ? undefined : toSessionId(origin);
  const restamped = (line.type === "assistant" && time === state.began && isVersion1(line)) || undefined;
  const forkedAt = Math.max(time + 1, state.began ?? 0);
  if (forkOf || restamped) patcher.describe({ id: thread.id, forkOf, forkedAt, restamped });
}

const isVersion1 = (line: Line): boolean => /^[01]\./.test(textField(line, "version") ?? "");

function readConversation(step: Step): void {
  const { state, thread, line, uuid, time, patcher } = step;
  const { id } = thread;
  if (state.seen.has(uuid)) return;
  remember(state.seen, uuid, true, 500);
  const kind = readMessageLine(step);
  const [folder, summary] = [textField(line, "cwd"), summaries.get(state)?.get(uuid)];
  // Version 1 cannot rewind within a file, and starts a new root after /clear.
  const parent = isVersion1(line) ? undefined : line.parentUuid === null ? "" : textField(line, "parentUuid");
  const from = follow(thread, kind, { uuid, parent, time });
  patcher.describe({
    id,
    folders: folder ? [folder] : undefined,
    parentId: line.isSidechain ? toSessionId(textField(line, "sessionId")) : undefined,
    fileCreated: state.began,
    inBackground: line.sessionKind === "bg" || undefined,
    rewinds: from === undefined ? undefined : [{ from, to: time }],
    suggestion: summary ? { text: summary, at: time } : undefined,
  });
  if (!line.isSidechain) noteIfCopy(step);
}

function read(state: State, line: Line, patcher: Patcher): void {
  const [type = "", time] = [textField(line, "type"), timeOf(line.timestamp)];
  state.began ??= time;
  state.time = Math.max(state.time, time ?? 0);
  if (CONVERSATION.has(type)) {
    const { uuid } = line;
    const thread = isId(uuid) && threadOf(state, line, uuid);
    if (thread && time !== undefined) readConversation({ state, thread, line, uuid, time, patcher });
    else patcher.lose(`“${type}” with no id or time`);
  } else if (type === "relocated") {
    const [id, folder] = [toSessionId(textField(line, "sessionId")), textField(line, "relocatedCwd")];
    if (id && folder) patcher.describe({ id, folders: [folder] });
  } else if (!BOOKKEEPING.test(type) && !readTitle(state, line, patcher))
    patcher.skip(type ? `of type “${type}”` : "of no type");
}

export const journal: Journal<State> = {
  owns: ({ type, sessionId, leafUuid, snapshot, agentType }) =>
    typeof type === "string" ? !!(sessionId ?? leafUuid ?? snapshot) : typeof agentType === "string",
  begin,
  read,
};
