// The shapes and sizes of `AgentRequests`.

import * as v from "valibot";
import { MAX_PROMPT_LENGTH, MAX_QUERY_LENGTH } from "../../connection/agent-protocol";

const text = (max: number) =>
  v.pipe(
    v.string("must be a text"),
    v.nonEmpty("must not be empty"),
    v.maxLength(max, `may have at most ${max} characters`),
  );

const COUNT = "must be a whole number from 1";
const count = v.optional(v.pipe(v.number(COUNT), v.safeInteger(COUNT), v.minValue(1, COUNT)));
const [id, path] = [text(256), text(4096)];

const CallerSchema = v.object({ agent: text(100), folder: path, sessionId: v.optional(id) }, "is missing");

const request = <Ask extends string, Entries extends v.ObjectEntries>(ask: Ask, entries: Entries) =>
  v.object({ ask: v.literal(ask), args: v.strictTuple([CallerSchema, v.object(entries, "is missing")], "are wrong") });

export const AgentRequestSchema = v.variant("ask", [
  request("recall", {
    start: v.optional(v.picklist(["begun", "compacted"])),
    prompt: v.optional(v.pipe(v.string(), v.maxLength(MAX_PROMPT_LENGTH, "is too long"))),
    isCut: v.optional(v.boolean()),
    isBesidePlugin: v.optional(v.boolean()),
  }),
  request("search", { query: text(MAX_QUERY_LENGTH), page: count }),
  request("read", { session: id, turn: count, page: count }),
  request("blame", { path, line: v.optional(text(MAX_PROMPT_LENGTH)), page: count }),
  request("brief", { session: id }),
  request("continue", { session: id, agent: text(100) }),
]);

export type AgentRequest = v.InferOutput<typeof AgentRequestSchema>;

export const isAgentRequest = (ask: unknown): boolean =>
  AgentRequestSchema.options.some(({ entries }) => entries.ask.literal === ask);
