import * as v from "valibot";
import { field, listField, numberField, textField } from "../../connection/fields";
import type { AgentError, MessageFacts } from "../../transcript/facts";
import { isSameJson } from "../../transcript/hash";
import { type Interpreter, type MaskJson, PROGRESS } from "../../transcript/interpreter";
import { isTyped } from "../jsonl/claude-code-prompts";
import type { Line } from "../jsonl/reader";
import { givenToModel, maskLines } from "../jsonl/records";
import { type JsonlSession, JsonlSessionSchema, jsonlSessionFacts, maskJsonlSession } from "../jsonl/session";
import { readBlocks } from "./parts";
import { isStartedByProgram } from "./programs";
import { type Info, InfoSchema, type PartData, PartSchema } from "./shapes";
import { requestsOf, tokensOf } from "./usage";

/** The answer's own lines have its final counts. A `progress` line may have been written while it was still streaming. */
const usageOf = (info: Info): unknown => info.usage ?? field(info, "progress", "usage");

function errorOf(info: Info): AgentError | undefined {
  const message = textField(info, "error");
  if (message !== undefined) return { name: "API error", message, aborted: false };
  return info.aborted ? { name: "Interrupted", message: "Interrupted by the user", aborted: true } : undefined;
}

function messageFacts(info: Info): MessageFacts {
  const { role, created, endedAt, replyTo } = info;
  const reportedModel = textField(info, "line", "message", "model") ?? textField(info, "progress", "model");
  const model = info.error === undefined ? reportedModel : undefined;
  const usage = usageOf(info);
  return {
    role,
    created,
    completed: role === "assistant" ? (endedAt ?? created) : undefined,
    // Claude Code writes a line only after its block is complete.
    whole: true,
    replyTo,
    // A fork that gives its copies new ids also records the original ids.
    sharedId: textField(info, "line", "forkedFrom", "messageUuid") ?? textField(info, "line", "uuid"),
    enteredBy: role === "user" && isTyped(info.line) ? "person" : info.fromScript ? "script" : undefined,
    summary: field(info, "line", "isCompactSummary") ? true : undefined,
    silent: (!!info.progress && !info.line) || undefined,
    model,
    provider: model?.includes("claude") ? "anthropic" : undefined,
    tokens: usage ? tokensOf(usage) : undefined,
    cost: numberField(info, "costUSD"),
    error: errorOf(info),
  };
}

/**
 * A patch is a list of lines, so a multi-line secret in it would not be masked. It is dropped then, and the call's
 * input still shows the edit.
 */
function withSafePatch(data: PartData, hide: MaskJson): PartData {
  const { structuredPatch, ...rest }: Line = Object(field(data, "outcome", "toolUseResult"));
  const hunks = listField(structuredPatch).map((hunk) =>
    listField(hunk, "lines")
      .map((line) => String(line).slice(1))
      .join("\n"),
  );
  const edit = [field(data, "block", "input"), hunks];
  if (hunks.length === 0 || isSameJson(hide(edit), edit)) return data;
  return { ...data, outcome: { ...Object(data.outcome), toolUseResult: rest } };
}

export const interpreter: Interpreter<JsonlSession, Info, PartData> = {
  schemas: { session: JsonlSessionSchema, message: InfoSchema, part: PartSchema },
  session: (info) => ({ ...jsonlSessionFacts(info), byProgram: isStartedByProgram(info) || undefined }),
  message: messageFacts,
  blocks: readBlocks,
  details: (info) => ({
    requests: requestsOf(usageOf(info)),
    cost: numberField(info, "costUSD"),
    agent: textField(info, "line", "attributionAgent"),
    hitLengthLimit: info.stop_reason === "max_tokens",
  }),
  forModel: givenToModel,
  progress: (data) =>
    field(data, "block", "type") === "tool_use" && !data.outcome ? PROGRESS.running : PROGRESS.finished,
  mask: {
    session: maskJsonlSession,
    message: (info, hide) => v.parse(InfoSchema, maskLines(info, hide)),
    part: (data, hide) => v.parse(PartSchema, maskLines(withSafePatch(data, hide), hide)),
  },
};
