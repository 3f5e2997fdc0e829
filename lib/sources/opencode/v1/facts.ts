// Reads metadata from OpenCode 1's `info` objects.

import { textField } from "../../../connection/fields";
import type { AgentError, MessageFacts, SessionFacts } from "../../../transcript/facts";
import { projectIdOf } from "../projects";
import { tokensOf } from "../tokens";
import type { MessageInfo, SessionInfo } from "./shapes";

/** Keeps an error's name and text, and drops the provider's headers and body. */
export function readError(error: unknown): AgentError {
  const name = textField(error, "name") ?? "Error";
  const message = textField(error) ?? textField(error, "data", "message") ?? textField(error, "message") ?? name;
  return { name, message, aborted: name === "MessageAbortedError" };
}

const MAX_FORK_DEPTH = 20;

/** A fork of "Plan" is titled "Plan (fork #1)", and a fork of that "Plan (fork #2)". */
function forkOf(title: string): SessionFacts["fork"] {
  const [, first, number] = title.match(/^(.*) \(fork #(\d+)\)$/s) ?? [];
  if (first === undefined) return undefined;
  const between = Array.from(
    { length: Math.min(Number(number) - 1, MAX_FORK_DEPTH) },
    (_, i) => `${first} (fork #${i + 1})`,
  );
  return { ofTitles: [first, ...between] };
}

export const sessionFacts = ({ title, directory, parentID, time, revert, ...rest }: SessionInfo): SessionFacts => ({
  title: title ?? undefined,
  directory: directory ?? "",
  parentId: parentID ?? undefined,
  fork: forkOf(title ?? ""),
  projectId: projectIdOf(rest),
  created: time.created,
  updated: time.updated ?? time.created,
  archived: !!time.archived,
  revertedId: revert?.messageID,
});

export const messageFacts = ({ role, time, ...info }: MessageInfo): MessageFacts => ({
  role: role === "user" || role === "assistant" ? role : "other",
  created: time.created,
  completed: time.completed ?? undefined,
  whole: role !== "assistant" || time.completed != null,
  replyTo: info.parentID ?? undefined,
  // On a prompt, `summary` is an object that describes the turn.
  summary: info.summary === true,
  model: info.modelID ?? undefined,
  provider: info.providerID ?? undefined,
  tokens: info.tokens ? tokensOf(info.tokens) : undefined,
  cost: info.cost ?? undefined,
  error: info.error ? readError(info.error) : undefined,
});
