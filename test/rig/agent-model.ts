// A scripted language model that speaks Anthropic's Messages API, for Claude Code, and OpenAI's Responses API, for Codex.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { field, listField, textField } from "../../lib/connection/fields.ts";

export interface Step {
  /** Answers with this HTTP error. */
  status?: number;
  /** Never answers. */
  hangs?: boolean;
  reasoning?: string;
  text?: string;
  /** A string as `args` is the input of one of Codex's custom tools. */
  tools?: { name: string; args: object | string; namespace?: string }[];
  /** The reported input, of which 100 are cached. A large one makes the agent compact. */
  promptTokens?: number;
  /** More fields for Anthropic's `usage`. */
  usage?: object;
}

export interface AgentModel {
  url: string;
  requests: unknown[];
  /** The usage that it has reported, summed. */
  served: { input: number; output: number };
  /** A request takes the next step of the script that its newest matching prompt holds. The last step repeats. */
  script(match: string, ...steps: Step[]): void;
  stop(): void;
}

type Event = { type: string } & Record<string, unknown>;

const OUTPUT_TOKENS = 20;
const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 20)}`;

function anthropicEvents({ reasoning, text, tools, usage: more }: Step, input: number, model: unknown): Event[] {
  const usage = {
    input_tokens: input - 110,
    cache_read_input_tokens: 100,
    cache_creation_input_tokens: 10,
    cache_creation: { ephemeral_5m_input_tokens: 10, ephemeral_1h_input_tokens: 0 },
    output_tokens: 1,
    ...more,
  };
  const blocks: object[][] = [];
  if (reasoning)
    blocks.push([
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking: reasoning },
      { type: "signature_delta", signature: "c2NyaXB0ZWQ=" },
    ]);
  if (text)
    blocks.push([
      { type: "text", text: "" },
      { type: "text_delta", text },
    ]);
  for (const { name, args } of tools ?? [])
    blocks.push([
      { type: "tool_use", id: newId("toolu"), name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(args) },
    ]);
  return [
    {
      type: "message_start",
      message: { id: newId("msg"), type: "message", role: "assistant", model, content: [], stop_reason: null, usage },
    },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: tools ? "tool_use" : "end_turn" },
      usage: { output_tokens: OUTPUT_TOKENS, ...more },
    },
    { type: "message_stop" },
  ];
}

function openAiEvents({ reasoning, text, tools }: Step, input: number): Event[] {
  const id = newId("resp");
  const items: object[] = [];
  if (reasoning)
    items.push({
      type: "reasoning",
      id: newId("rs"),
      summary: [{ type: "summary_text", text: reasoning }],
      encrypted_content: "c2NyaXB0ZWQ=",
    });
  if (text)
    items.push({ type: "message", id: newId("msg"), role: "assistant", content: [{ type: "output_text", text }] });
  for (const { args, ...tool } of tools ?? []) {
    const call =
      typeof args === "string"
        ? { type: "custom_tool_call", id: newId("ctc"), input: args }
        : { type: "function_call", id: newId("fc"), arguments: JSON.stringify(args) };
    items.push({ ...call, ...tool, call_id: newId("call") });
  }
  const usage = {
    input_tokens: input,
    input_tokens_details: { cached_tokens: 100 },
    output_tokens: OUTPUT_TOKENS,
    output_tokens_details: { reasoning_tokens: 5 },
    total_tokens: input + OUTPUT_TOKENS,
  };
  return [
    { type: "response.created", response: { id } },
    ...items.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id, usage } },
  ];
}

const APIS = new Map([
  ["/v1/messages", anthropicEvents],
  ["/v1/responses", openAiEvents],
]);

/** The texts of a request's user messages, oldest first. */
export const promptsIn = (request: unknown): string[] =>
  [...listField(request, "messages"), ...listField(request, "input")]
    .filter((message) => field(message, "role") === "user" || field(message, "type") === "agent_message")
    .map(
      (message) =>
        textField(message, "content") ??
        listField(message, "content")
          .map((piece) => textField(piece, "text") ?? textField(piece, "encrypted_content") ?? "")
          .join("\n"),
    );

export async function startAgentModel(): Promise<AgentModel> {
  const scripts: { match: string; steps: Step[]; used: number }[] = [];

  function stepFor(request: unknown): Step {
    const prompts = promptsIn(request).reverse();
    if (/detailed summary of|CONTEXT CHECKPOINT/.test(prompts[0] ?? "")) return { text: "So far: a vegetable garden." };
    const script = prompts.map((prompt) => scripts.findLast(({ match }) => prompt.includes(match))).find(Boolean);
    return script?.steps[Math.min(script.used++, script.steps.length - 1)] ?? { text: "Noted." };
  }

  const server = createServer((req, res) => {
    const eventsOf = APIS.get(req.url?.split("?")[0] ?? "");
    if (!eventsOf || req.method !== "POST") return void res.writeHead(404).end();
    json(req).then(
      (request) => {
        model.requests.push(request);
        const step = stepFor(request);
        const error = { type: "error", error: { type: "invalid_request_error", message: "Scripted refusal" } };
        if (step.hangs) return;
        if (step.status)
          return void res.writeHead(step.status, { "content-type": "application/json" }).end(JSON.stringify(error));
        const input = step.promptTokens ?? 130;
        model.served.input += input;
        model.served.output += OUTPUT_TOKENS;
        res.writeHead(200, { "content-type": "text/event-stream", "request-id": newId("req") });
        for (const event of eventsOf(step, input, field(request, "model")))
          res.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
        res.end();
      },
      () => res.destroy(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model: AgentModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    served: { input: 0, output: 0 },
    script: (match, ...steps) => void scripts.push({ match, steps, used: 0 }),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  return model;
}
