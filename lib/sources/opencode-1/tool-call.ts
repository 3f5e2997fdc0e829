// How a tool call of OpenCode 1 stands.
import { field, textField } from "../../connection/fields";
import type { ToolCall } from "../../transcript/blocks";
import { PROGRESS, type Progress } from "../../transcript/interpreter";
import { failedExit, subjectOf } from "../opencode-tools";
import type { PartData } from "./shapes";

/** How the shell tool ends its output when the user stops it. The engine still calls that "completed". */
const STOPPED_COMMAND = "User aborted the command\n</shell_metadata>";
/** The remark before a long output, which names a new file each time. */
const CUT_SHORT = /^\.\.\.output truncated\.\.\.\n\nFull output saved to: .*\n\n/;

type State = PartData["state"];

export function toolProgress(state: State): Progress {
  if (state?.status === "pending") return PROGRESS.begun;
  return state?.status === "running" ? PROGRESS.running : PROGRESS.finished;
}

const failureOf = (state: State): Pick<ToolCall, "failure" | "exitCode"> =>
  state?.status === "error"
    ? { failure: textField(state, "error") || "failed" }
    : failedExit(field(state, "metadata", "exit"));

function outcomeOf(state: State, output: string, failure: string | undefined): ToolCall["outcome"] {
  if (toolProgress(state) !== PROGRESS.finished) return "waiting";
  if (field(state, "metadata", "interrupted") === true || output.endsWith(STOPPED_COMMAND)) return "stopped";
  return failure ? "failed" : "ok";
}

export function readToolCall({ id, tool, callID, state }: PartData): ToolCall {
  const name = tool ?? "tool";
  const output =
    textField(state, "output") ?? textField(state, "error") ?? textField(state, "metadata", "output") ?? "";
  const { failure, exitCode } = failureOf(state);
  const { start, end, compacted } = state?.time ?? {};
  return {
    ...subjectOf(name, state?.input, state?.metadata, state?.title),
    name,
    callId: callID ?? id,
    input: state?.input === undefined ? {} : state.input,
    output,
    printed: field(state, "metadata", "truncated") ? output.replace(CUT_SHORT, "") : undefined,
    outcome: outcomeOf(state, output, failure),
    status: state?.status,
    failure,
    exitCode,
    startedAt: start ?? undefined,
    durationMs: start != null && end != null ? end - start : undefined,
    pruned: compacted != null,
  };
}
