import * as v from "valibot";
import { field, numberField, textField } from "../../connection/fields";
import type { AgentError, MessageFacts, ModelRequest, Tokens } from "../../transcript/facts";
import { type Interpreter, PROGRESS } from "../../transcript/interpreter";
import { givenToModel, maskLines } from "../jsonl/records";
import { type JsonlSession, JsonlSessionSchema, jsonlSessionFacts, maskJsonlSession } from "../jsonl/session";
import { isStartedByProgram } from "./injected";
import { readBlocks } from "./parts";
import { type Info, InfoSchema, type PartData, PartSchema } from "./shapes";
import { parseIfJson } from "./tool-call";

/** Codex includes cached tokens in its input count, and reasoning tokens in its output count. */
function tokensOf(info: Info): Tokens | undefined {
  const usage = field(info, "usage", "payload", "usage");
  if (!usage) return undefined;
  const count = (kind: string): number => numberField(usage, `${kind}_tokens`) ?? 0;
  const [cacheRead, cacheWrite, reasoning] = [
    count("cached_input"),
    count("cache_write_input"),
    count("reasoning_output"),
  ];
  const [input, output] = [count("input") - cacheRead - cacheWrite, count("output") - reasoning];
  return { input: Math.max(0, input), output: Math.max(0, output), reasoning, cacheRead, cacheWrite };
}

/** "priority" is the API's name for fast mode. */
const TIERS = new Map([
  ["priority", "fast"],
  ["fast", "fast"],
  ["ultrafast", "ultrafast"],
  ["flex", "flex"],
]);

function requestsOf(info: Info): ModelRequest[] {
  const tokens = tokensOf(info);
  return tokens ? [{ tokens, tier: TIERS.get(textField(info, "usage", "payload", "service_tier") ?? "") }] : [];
}

function errorOf(info: Info): AgentError | undefined {
  const ending = field(info, "ending", "payload");
  if (!ending) return undefined;
  if (field(ending, "type") === "turn_aborted")
    return { name: "Interrupted", message: "The turn was stopped", aborted: true };
  const text = textField(ending, "error", "message") ?? textField(ending, "message") ?? "The turn failed";
  // The text may be the provider's whole JSON response.
  return { name: "API error", message: textField(parseIfJson(text), "error", "message") ?? text, aborted: false };
}

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

function messageFacts(info: Info): MessageFacts {
  const { role, created, endedAt, replyTo, ordinal } = info;
  return {
    role,
    created,
    completed: role === "assistant" ? (endedAt ?? created) : undefined,
    // Codex writes a line only after its item is complete.
    whole: true,
    replyTo,
    ordinal,
    // Older versions number their turns, and such an id is not unique across sessions.
    sharedId: info.turnId && UUID.test(info.turnId) ? info.turnId : undefined,
    enteredBy: info.fromScript ? "script" : undefined,
    summary: info.summary ? true : undefined,
    model: textField(info, "model"),
    provider: textField(info, "provider"),
    tokens: tokensOf(info),
    error: errorOf(info),
  };
}

export const interpreter: Interpreter<JsonlSession, Info, PartData> = {
  schemas: { session: JsonlSessionSchema, message: InfoSchema, part: PartSchema },
  session: (info) => ({ ...jsonlSessionFacts(info), byProgram: isStartedByProgram(info.header) || undefined }),
  message: messageFacts,
  blocks: readBlocks,
  details: (info) => ({ requests: requestsOf(info) }),
  forModel: givenToModel,
  progress: ({ call, output, item }) => (call && !output && !item ? PROGRESS.running : PROGRESS.finished),
  mask: {
    session: maskJsonlSession,
    message: (info, hide) => v.parse(InfoSchema, maskLines(info, hide)),
    part: (data, hide) => v.parse(PartSchema, maskLines(data, hide)),
  },
};
