// Reads metadata from OpenCode 2's sessions and messages.

import { field, numberField, textField } from "../../../connection/fields";
import type { AgentError, MessageDetails, MessageFacts, SessionFacts } from "../../../transcript/facts";
import { toSessionId } from "../../../transcript/ids";
import { projectIdOf } from "../projects";
import { tokensOf } from "../tokens";
import type { MessageInfo, SessionInfo } from "./shapes";

/** Keeps an error's type and text, and drops the provider's body. */
export function readError(error: unknown): AgentError {
  const name = textField(error, "type") ?? "Error";
  return { name, message: textField(error, "message") ?? name, aborted: name === "aborted" };
}

export const sessionFacts = ({
  title,
  location,
  parentID,
  time,
  revert,
  fork,
  ...rest
}: SessionInfo): SessionFacts => ({
  title: title ?? undefined,
  directory: textField(location, "directory") ?? "",
  parentId: parentID ?? undefined,
  fork: fork ? { ofId: toSessionId(textField(fork, "sessionID")) } : undefined,
  projectId: projectIdOf(rest),
  created: time.created,
  updated: time.updated ?? time.created,
  archived: !!time.archived,
  revertedId: revert?.messageID,
  totals: rest.tokens ? { tokens: tokensOf(rest.tokens), cost: numberField(rest, "cost") ?? 0 } : undefined,
});

const usageFactsOf = (info: object): Partial<MessageFacts> => ({
  model: textField(info, "model", "id"),
  provider: textField(info, "model", "providerID"),
  tokens: field(info, "tokens") ? tokensOf(field(info, "tokens")) : undefined,
  cost: numberField(info, "cost"),
});

function factsOfType({ id, type, time, ...info }: MessageInfo): Partial<MessageFacts> {
  switch (type) {
    case "user":
      return { role: "user" };
    case "assistant":
      return {
        role: "assistant",
        // After a crash the engine gives the unfinished answer a completion time, and nothing else.
        whole: time.completed != null && !!(info.finish ?? info.error ?? info.tokens),
        ...usageFactsOf(info),
      };
    case "compaction":
      // A compaction message is both the boundary and the summary.
      return { whole: field(info, "status") !== "running", summary: true, replyTo: id, ...usageFactsOf(info) };
    case "shell":
      return { whole: time.completed != null };
    default:
      return { silent: type === "idle" };
  }
}

export const messageFacts = (info: MessageInfo): MessageFacts => ({
  role: "other",
  created: info.time.created,
  completed: info.time.completed ?? undefined,
  whole: true,
  error: info.error ? readError(info.error) : undefined,
  ...factsOfType(info),
});

export function readDetails(info: MessageInfo): MessageDetails {
  const { tokens, cost } = factsOfType(info);
  const agent = textField(info, "agent") ?? (info.type === "compaction" ? info.type : undefined);
  return { requests: tokens && [{ tokens }], cost, agent, hitLengthLimit: info.finish === "length" };
}
