// The scripted OpenAI-compatible model that serves both the engine and the memory server.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export interface Step {
  /** Answer with this HTTP error instead of a stream. */
  status?: number;
  error?: { message: string; code?: string };
  retryAfterMs?: number;
  reasoning?: string;
  text?: string;
  /** Pause between words. */
  paceMs?: number;
  tools?: { name: string; args: object }[];
  /** After this many words, wait for `resume`, or for ever without one. */
  holdAfter?: number;
  resume?: Promise<unknown>;
  /** After this many words, reset the socket. */
  cutAfter?: number;
  promptTokens?: number;
  /** The finish reason, if it is not the usual one. */
  finish?: "length";
}

interface Request {
  stream?: boolean;
  tools?: unknown[];
  input?: string | string[];
  messages?: { role: string; content: string | { text?: string }[] | null }[];
}

/** A preference, or an entity. */
export type TaughtMemory = { topic: string; content: string } | { category: string; name: string; content: string };

export interface Model {
  url: string;
  /** A prompt that contains `match` takes the next step. The last step repeats. */
  script(match: string, ...steps: Step[]): void;
  /** Extraction from a transcript that contains `match` gives this memory. Once any is taught, other transcripts give none. */
  teach(match: string, memory: TaughtMemory): void;
  /** The engine's latest request for an answer. */
  lastRequest(): string;
  stop(): void;
}

/** Markers that decide how the extraction of a transcript ends. */
export const EXTRACTION = { fails: "[extraction fails]", empty: "[nothing to remember]" };

/** A marker that makes extraction write or change that memory. */
export const remember = (topic: string, text: string): string => `[remember ${topic}: ${text}]`;

/** The `remember` markers in a transcript, as `[topic, text]`. */
export const toRemember = (transcript: string): [string, string][] => [
  ...new Map(
    [...transcript.matchAll(/\[remember ([\w-]+): ([^\]]*)\]/g)].map(([, topic = "", text = ""]) => [topic, text]),
  ),
];

/**
 * The server asks the model to merge extractions that end within ten seconds. This answer keeps each new memory
 * unchanged.
 */
function keptInMerge(prompt: string): TaughtMemory[] {
  const added = (patch: string, field: string): string =>
    (patch.match(new RegExp(`^  ${field}:\\n((?: {4}.*\\n?)+)`, "m"))?.[1]?.match(/(?<=^ {4}\+).*/gm) ?? []).join("\n");
  const patches = prompt.split(/^Patch \d+$/m).slice(1);
  return patches.flatMap((patch): TaughtMemory[] => {
    const [topic, category = "", name, content = ""] = ["topic", "category", "name", "content"].map((field) =>
      added(patch, field),
    );
    return topic ? [{ topic, content }] : name ? [{ category, name, content }] : [];
  });
}

const words = (text = ""): string[] => text.match(/\s*\S+\s*/g) ?? [];
const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
const textOf = (message: NonNullable<Request["messages"]>[number] | undefined): string =>
  typeof message?.content === "string" ? message.content : (message?.content ?? []).map((c) => c.text).join("\n");

function reply(res: ServerResponse, status: number, body: object, headers = {}): void {
  res.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** Arbitrary, but equal for all texts about tests, so that a search for them does not find them by luck. */
const embeddingOf = (text: string): number[] =>
  [...digest(/\btests?\b/i.test(text) ? "tests" : text).subarray(0, 8)].map((byte) => 0.5 + byte / 512);

function extractionOf(prompt: string, lessons: Map<string, TaughtMemory>): object {
  const taught = [...lessons].flatMap(([match, memory]) => (prompt.includes(match) ? memory : []));
  const asked = [...toRemember(prompt).map(([topic, content]) => ({ topic, content })), ...keptInMerge(prompt)];
  const usual = { topic: `testing-${digest(prompt).toString("hex", 0, 3)}`, content: "- Wants a test with every fix" };
  const given = [...taught, ...asked];
  const learnt = (given.length > 0 || lessons.size > 0 || prompt.includes(EXTRACTION.empty) ? given : [usual]).map(
    (memory, i) => ({
      page_id: 100 + i,
      ...memory,
    }),
  );
  return {
    preferences: learnt.filter((memory) => "topic" in memory).map((memory) => ({ ...memory, user: "default" })),
    entities: learnt.filter((memory) => "category" in memory),
  };
}

function answerMemoryServer(request: Request, res: ServerResponse, lessons: Map<string, TaughtMemory>): void {
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
  if (request.input !== undefined) {
    const data = [request.input].flat().map((text, index) => ({
      object: "embedding",
      index,
      embedding: embeddingOf(text),
    }));
    reply(res, 200, { object: "list", model: "scripted", data, usage });
    return;
  }
  const prompt = (request.messages ?? []).map(textOf).join("\n");
  if (prompt.includes(EXTRACTION.fails)) {
    reply(res, 400, { error: { message: "The scripted model refuses this transcript" } });
    return;
  }
  const content = prompt.includes("page_id")
    ? JSON.stringify(extractionOf(prompt, lessons))
    : "# Summary\n\nA coding session.";
  const choices = [{ index: 0, finish_reason: "stop", message: { role: "assistant", content } }];
  reply(res, 200, { id: "scripted", object: "chat.completion", created: 0, model: "scripted", choices, usage });
}

let calls = 0;

async function play(step: Step, res: ServerResponse): Promise<void> {
  if (step.status) {
    const error = step.error ?? { message: `Scripted failure ${step.status}` };
    return reply(res, step.status, { error }, { "retry-after-ms": String(step.retryAfterMs ?? 200) });
  }
  res.writeHead(200, { "content-type": "text/event-stream" });
  const closed = once(res, "close");
  const send = async (delta: object, finish_reason: string | null = null, usage?: object): Promise<void> => {
    if (res.destroyed) return;
    const choices = [{ index: 0, delta, finish_reason }];
    res.write(`data: ${JSON.stringify({ id: "scripted", created: 0, model: "scripted", choices, usage })}\n\n`);
    if (step.paceMs) await sleep(step.paceMs);
  };
  await send({ role: "assistant" });
  for (const word of words(step.reasoning)) await send({ reasoning_content: word });
  for (const [i, word] of words(step.text).entries()) {
    if (i === step.cutAfter) return void res.destroy();
    if (i === step.holdAfter) await Promise.race([closed, step.resume ?? closed]);
    await send({ content: word });
  }
  for (const [index, tool] of (step.tools ?? []).entries()) {
    const call = { name: tool.name, arguments: JSON.stringify(tool.args) };
    await send({ tool_calls: [{ index, id: `call_${++calls}`, type: "function", function: call }] });
  }
  const prompt_tokens = step.promptTokens ?? 1200;
  const usage = { prompt_tokens, completion_tokens: 80, total_tokens: prompt_tokens + 80 };
  await send({}, step.finish ?? (step.tools?.length ? "tool_calls" : "stop"), usage);
  res.end("data: [DONE]\n\n");
}

export async function startModel(): Promise<Model> {
  const scripts: { match: string; steps: Step[] }[] = [];
  const lessons = new Map<string, TaughtMemory>();
  let lastRequest = "";

  function pick({ messages = [], tools }: Request): Step {
    // OpenCode 2 refuses a summary without its own first heading.
    if (textOf(messages.at(-1)).includes("Return only the structured summary"))
      return { text: "## Objective\n- Fix a bug." };
    if (!tools?.length) {
      const wantsTitle = /title generator/i.test(textOf(messages.find((m) => m.role === "system")));
      return { text: wantsTitle ? "Scripted session" : "So far: the user and the agent fixed a bug." };
    }
    lastRequest = JSON.stringify(messages);
    const prompt = textOf(messages.findLast((m) => m.role === "user"));
    const steps = scripts.findLast((script) => prompt.includes(script.match))?.steps ?? [];
    return (steps.length > 1 ? steps.shift() : steps[0]) ?? { text: "Noted, carrying on." };
  }

  const server = createServer((req, res) => {
    json(req)
      .then(async (body) => {
        const request = body as Request;
        // Only the engine asks for a stream.
        if (request.stream) await play(pick(request), res);
        else answerMemoryServer(request, res, lessons);
      })
      .catch(() => res.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    script: (match, ...steps) => void scripts.push({ match, steps }),
    teach: (match, memory) => void lessons.set(match, memory),
    lastRequest: () => lastRequest,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
