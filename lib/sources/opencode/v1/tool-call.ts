// Interprets an OpenCode 1 tool call.
import { field, listField, textField } from "../../../connection/fields";
import type { Attachment, ToolCall } from "../../../transcript/blocks";
import { PROGRESS, type Progress } from "../../../transcript/interpreter";
import { failedExit, subjectOf, unwrap } from "../tools";
import type { PartData } from "./shapes";

/**
 * The notices that the shell tool appends to the output of a stopped or timed-out command, whose status is still
 * "completed".
 */
const STOPPED = /(?:User aborted the command\n<\/(?:shell|bash)_metadata>|\(Command was aborted\))$/;
const TIMED_OUT =
  /(?:<(?:shell|bash)_metadata>\n[^<]*exceeding timeout[^<]*<\/\w+>|\(Command timed out after \d+ ms\))$/;
const MAX_NOTICE_LENGTH = 600;
/** The notice before a truncated output. It names a different file each time. */
const TRUNCATION_NOTICE = /^\.\.\.output truncated\.\.\.\n\nFull output saved to: .*\n\n/;

type State = PartData["state"];

export function toolProgress(state: State): Progress {
  if (state?.status === "pending") return PROGRESS.begun;
  return state?.status === "running" ? PROGRESS.running : PROGRESS.finished;
}

const failureOf = (state: State): Pick<ToolCall, "failure" | "exitCode"> =>
  state?.status === "error"
    ? { failure: textField(state, "error") || "failed" }
    : failedExit(field(state, "metadata", "exit"));

/** The engine rewrites a call to an unknown tool, or with invalid input, as a call to the tool "invalid". */
function hiddenFailureOf(name: string, ending: string): ToolCall["hiddenFailure"] {
  if (name === "invalid") return "invalid call";
  return TIMED_OUT.test(ending) ? "timed out" : undefined;
}

function outcomeOf(state: State, ending: string, hasFailed: boolean): ToolCall["outcome"] {
  if (toolProgress(state) !== PROGRESS.finished) return "waiting";
  const isAborted =
    field(state, "metadata", "interrupted") === true || textField(state, "error") === "Tool execution aborted";
  if (isAborted || STOPPED.test(ending)) return "stopped";
  return hasFailed ? "failed" : "ok";
}

export const attachmentOf = (file: unknown): Attachment => ({
  name: textField(file, "filename"),
  mime: textField(file, "mime"),
  url: textField(file, "url") ?? "",
});

export function readToolCall({ id, tool, callID, state }: PartData): ToolCall {
  const name = tool ?? "tool";
  const output =
    textField(state, "output") ?? textField(state, "error") ?? textField(state, "metadata", "output") ?? "";
  const { failure, exitCode } = failureOf(state);
  const { start, end, compacted } = state?.time ?? {};
  const subject = subjectOf(
    name,
    state?.input,
    state?.metadata,
    name === "invalid" ? textField(state, "input", "tool") : state?.title,
  );
  const ending = subject.kind === "shell" ? output.slice(-MAX_NOTICE_LENGTH) : "";
  const hiddenFailure = hiddenFailureOf(name, ending);
  return {
    ...subject,
    name,
    callId: callID ?? id,
    input: state?.input === undefined ? {} : state.input,
    output,
    printed: field(state, "metadata", "truncated") ? output.replace(TRUNCATION_NOTICE, "") : undefined,
    unwrapped: unwrap(subject.kind, output),
    attachments: listField(state, "attachments").map(attachmentOf),
    outcome: outcomeOf(state, ending, !!(failure ?? hiddenFailure)),
    hiddenFailure,
    status: state?.status,
    failure,
    exitCode,
    startedAt: start ?? undefined,
    durationMs: start != null && end != null ? end - start : undefined,
    pruned: compacted != null,
  };
}
