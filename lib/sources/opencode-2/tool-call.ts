// How a tool call of OpenCode 2 stands.
import { field, listField, numberField, textField } from "../../connection/fields";
import type { ToolCall } from "../../transcript/blocks";
import { PROGRESS, type Progress } from "../../transcript/interpreter";
import { failedExit, subjectOf } from "../opencode-tools";
import type { PartData } from "./shapes";

export function toolProgress(status: string | undefined): Progress {
  if (status === "streaming") return PROGRESS.begun;
  return status === "running" ? PROGRESS.running : PROGRESS.finished;
}

/** What the upgrade from version 1 leaves of an output that the model was no longer given. */
const PRUNED = "[Old tool result content cleared]";
/** Begins the remark after a long output, which names a new file each time. */
const CUT_SHORT = "\n[showing lines ";

export function readToolCall({ id, name: given, state, time }: PartData): ToolCall {
  const name = typeof given === "string" ? given : "tool";
  const [status, input, metadata] = [textField(state, "status"), field(state, "input"), field(state, "metadata")];
  const error = status === "error" ? textField(state, "error", "message") || "failed" : undefined;
  const { failure, exitCode } = error ? { failure: error } : failedExit(field(metadata, "exit"));
  const texts = listField(state, "content").flatMap((item) => textField(item, "text") ?? []);
  // The exit code has a field of its own.
  const output = [...texts.filter((text) => text !== `Exited with code ${exitCode}`), error].filter(Boolean).join("\n");
  const remarkAt = field(metadata, "truncated") ? output.lastIndexOf(CUT_SHORT) : -1;
  const stopped = /^(?:aborted|tool\.interrupted)$/.test(textField(state, "error", "type") ?? "");
  const ended = stopped ? "stopped" : failure ? "failed" : "ok";
  const [start, end] = [numberField(time, "ran") ?? numberField(time, "created"), numberField(time, "completed")];
  return {
    ...subjectOf(name, input, metadata),
    name,
    callId: String(id),
    input: input ?? {},
    output,
    printed: remarkAt < 0 ? undefined : output.slice(0, remarkAt),
    outcome: toolProgress(status) === PROGRESS.finished ? ended : "waiting",
    // OpenViking's word for it.
    status: status === "streaming" ? "pending" : status,
    failure,
    exitCode,
    startedAt: start,
    durationMs: start !== undefined && end !== undefined ? end - start : undefined,
    pruned: output === PRUNED,
  };
}

/** A command that the user ran, as the call that the agent would have made for it. */
export function readShell(shell: unknown): ToolCall {
  const status = textField(shell, "status");
  const killed = status !== "running" && status !== "exited";
  return readToolCall({
    type: "tool",
    id: field(shell, "shellID"),
    name: "shell",
    state: {
      status: killed ? "error" : status === "running" ? status : "completed",
      input: { command: field(shell, "command") },
      content: [{ text: field(shell, "output", "output") }],
      metadata: { exit: field(shell, "exit") },
      error: killed ? { type: status === "killed" ? "aborted" : status, message: status } : undefined,
    },
  });
}
