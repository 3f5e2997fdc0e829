// Interprets an OpenCode 2 tool call.
import { field, listField, numberField, textField } from "../../../connection/fields";
import type { Attachment, ToolCall } from "../../../transcript/blocks";
import { PROGRESS, type Progress } from "../../../transcript/interpreter";
import { failedExit, PRUNED, subjectOf, unwrap } from "../tools";
import type { PartData } from "./shapes";

export function toolProgress(status: string | undefined): Progress {
  if (status === "streaming") return PROGRESS.begun;
  return status === "running" ? PROGRESS.running : PROGRESS.finished;
}

/** The start of the notice after a truncated output. The notice names a different file each time. */
const TRUNCATION_NOTICE = "\n[showing lines ";

export function attachmentOf(file: unknown): Attachment {
  const [mime, bytes] = [textField(file, "mime"), textField(file, "data")];
  const url = bytes === undefined ? (textField(file, "uri") ?? "") : `data:${mime};base64,${bytes}`;
  return { name: textField(file, "name"), mime, url };
}

export function readToolCall({ id, name: given, state, time }: PartData): ToolCall {
  const name = typeof given === "string" ? given : "tool";
  const [status, input, metadata] = [textField(state, "status"), field(state, "input"), field(state, "metadata")];
  const error = status === "error" ? textField(state, "error", "message") || "failed" : undefined;
  const { failure, exitCode } = error ? { failure: error } : failedExit(field(metadata, "exit"));
  const texts = listField(state, "content").flatMap((item) => textField(item, "text") ?? []);
  // The exit code has a field of its own.
  const output = [...texts.filter((text) => text !== `Exited with code ${exitCode}`), error].filter(Boolean).join("\n");
  const noticeAt = field(metadata, "truncated") ? output.lastIndexOf(TRUNCATION_NOTICE) : -1;
  const stopped = /^(?:aborted|tool\.interrupted)$/.test(textField(state, "error", "type") ?? "");
  const hiddenFailure = field(metadata, "timeout") === true ? "timed out" : undefined;
  const ended = stopped ? "stopped" : (failure ?? hiddenFailure) ? "failed" : "ok";
  const subject = subjectOf(name, input, metadata);
  // For a new file the output says "Created".
  if (name === "write" && output.startsWith("Wrote file successfully:"))
    for (const edit of subject.edits) edit.overwrites = true;
  const [start, end] = [numberField(time, "ran") ?? numberField(time, "created"), numberField(time, "completed")];
  return {
    ...subject,
    name,
    callId: String(id),
    input: input ?? {},
    output,
    printed: noticeAt < 0 ? undefined : output.slice(0, noticeAt),
    unwrapped: unwrap(subject.kind, output),
    attachments: listField(state, "content")
      .filter((item) => textField(item, "type") === "file")
      .map(attachmentOf),
    hiddenFailure,
    outcome: toolProgress(status) === PROGRESS.finished ? ended : "waiting",
    // OpenViking calls the "streaming" status "pending".
    status: status === "streaming" ? "pending" : status,
    failure,
    exitCode,
    startedAt: start,
    durationMs: start !== undefined && end !== undefined ? end - start : undefined,
    // The upgrade from version 1 replaces a pruned output with this text.
    pruned: output === PRUNED,
  };
}

/** Represents a shell command that the user ran as a tool call. */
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
