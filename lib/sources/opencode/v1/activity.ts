// Parses OpenCode 1's permission requests, questions and retries. They have the same shape in events and in lists.
import * as v from "valibot";
import { listField, textField } from "../../../connection/fields";
import { IdSchema } from "../../../transcript/ids";
import type { AgentRequest, ProviderRetry } from "../../../transcript/run-state";

export const RequestSchema = v.looseObject({ id: IdSchema, tool: v.nullish(v.object({ messageID: IdSchema })) });

export function askOf(about: AgentRequest["about"], request: unknown): AgentRequest {
  const { id, tool } = v.parse(RequestSchema, request);
  const questions = listField(request, "questions").map((item) => textField(item, "question"));
  const permission = `${textField(request, "permission") ?? "tool"}: ${listField(request, "patterns").join(", ")}`;
  return {
    about,
    requestId: id,
    messageId: tool?.messageID,
    text: about === "question" ? questions.join("\n") : permission,
  };
}

export const StatusSchema = v.object({
  type: v.string(),
  attempt: v.optional(v.number(), 1),
  message: v.optional(v.string(), "no reason given"),
  next: v.optional(v.number()),
});

export const retryOf = ({
  type,
  attempt,
  message,
  next,
}: v.InferOutput<typeof StatusSchema>): ProviderRetry | undefined =>
  type === "retry" ? { attempt, reason: message, nextAt: next } : undefined;
