// Parses OpenCode 2's permission requests, questions and retries. They have the same shape in events and in lists.
import * as v from "valibot";
import { field, listField, numberField, textField } from "../../../connection/fields";
import { IdSchema } from "../../../transcript/ids";
import type { AgentRequest, ProviderRetry } from "../../../transcript/run-state";
import { readError } from "./facts";

export const RequestSchema = v.looseObject({ id: IdSchema });

/** A question comes as a form. */
export function askOf(about: AgentRequest["about"], request: unknown): AgentRequest {
  const questions = listField(request, "fields").map(
    (item) => textField(item, "description") ?? textField(item, "title"),
  );
  const permission = `${textField(request, "action") ?? "tool"}: ${listField(request, "resources").join(", ")}`;
  return {
    about,
    requestId: v.parse(RequestSchema, request).id,
    messageId: textField(request, "source", "messageID") ?? textField(request, "metadata", "tool", "messageID"),
    text: about === "question" ? questions.join("\n") : permission,
  };
}

export const retryOf = (retry: unknown): ProviderRetry => ({
  attempt: numberField(retry, "attempt") ?? 1,
  reason: readError(field(retry, "error")).message,
  nextAt: numberField(retry, "at"),
});
