// Large, repeatable sessions, and a way to get them into the extension.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { conversation, textPart, toolPart } from "../fakes/transcripts.ts";
import { until } from "../rig/process.ts";

const WORDS =
  "cache queue parser socket retry buffer index schema worker cursor commit token stream module handler".split(" ");
/** As many messages as the extension asks for at once. */
const PAGE = 1000;
export const RARE = "reconcileQuorumLease";
export const LONG_AGO = Date.UTC(2026, 0, 1);

/**
 * Words from real documentation and code. A small vocabulary would flatter both the dictionary and the compression.
 */
export function realWords() {
  const files = readdirSync("node_modules", { recursive: true }).filter((file) => /\.(md|d\.ts)$/.test(file));
  const texts = files.sort().map((file) => readFileSync(join("node_modules", file), "utf8").slice(0, 3000));
  return texts.join(" ").match(/\b[\w.]{1,24}\b/g);
}

/**
 * Turns of about 2 kB: a prompt, then a command with its output and an answer in Markdown. With `prose`, a list of
 * words, its text is runs of those, and one answer holds a rare word.
 */
export function codingSession(messages, { created = LONG_AGO, prose = undefined, ...more } = {}) {
  let seed = prose ? created % 2147483647 : 1;
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const runFrom = (start, n) => prose.slice(start, start + n);
  const words = (n) =>
    (prose ? runFrom(below(prose.length - n), n) : Array.from({ length: n }, () => WORDS[below(WORDS.length)])).join(
      " ",
    );
  const lines = (n, line) => Array.from({ length: n }, (_, i) => line(i)).join("\n");
  const tokens = { input: 1200, output: 300, reasoning: 0, cache: { read: 0, write: 0 } };
  const turns = messages / 2;
  return conversation(created, turns, { title: `${messages} messages`, ...more }, (turn) => {
    const output = lines(20, (i) => `ok ${i} - ${words(5)}`) + (turn === turns >> 1 ? "\nneedle_in_output" : "");
    const code = lines(8, (i) => `const ${words(1)}${i} = await load("${words(2)}", ${turn});`);
    const markdown = `## Step ${turn}${prose && turn === turns >> 2 ? ` ${RARE}` : ""}\n\n${words(60)} with \`${words(1)}()\` and **${words(2)}**.\n\n${lines(3, () => `- ${words(8)}`)}\n\n\`\`\`ts\n${code}\n\`\`\`\n`;
    const answer = [
      { type: "step-start" },
      toolPart("bash", { command: `npm test -- ${words(1)}`, description: "Run tests" }, output, {
        metadata: { output, exit: 0 },
      }),
      textPart(markdown + (turn === turns - 1 ? "\nLAST_MESSAGE" : ""), { time: { start: created, end: created } }),
      { type: "step-finish", reason: "stop", cost: 0.001, tokens },
    ];
    return [`${turn ? `Turn ${turn}` : "FIRST_MESSAGE"} please fix the ${words(12)}`, answer];
  });
}

/** Serializes each page of messages in advance, so that the fake engine's own work is not timed. */
function preparePages(engine, { info, messages }, pages) {
  for (let end = messages.length; end > 0; end -= PAGE) {
    const start = Math.max(0, end - PAGE);
    const key = `/session/${info.id}/message?limit=${PAGE}${end < messages.length ? `&before=${messages[end].info.id}` : ""}`;
    pages.set(key, [
      Buffer.from(JSON.stringify(messages.slice(start, end))),
      start > 0 ? { "x-next-cursor": messages[start].info.id } : {},
    ]);
  }
  engine.load({ info, messages: [] });
}

export const connected = (ext) => until("the engine", async () => (await ext.rows("engines"))[0]?.state === "ok");

/** Imports the sessions as older history, and resolves with the time that it took. */
export async function importSessions(ext, engine, sessions) {
  const pages = new Map();
  for (const session of sessions) preparePages(engine, session, pages);
  engine.intercept = (url) => {
    const [body, headers] = pages.get(url.replace("http://engine", "")) ?? [];
    return body && new Response(body, { headers: { "content-type": "application/json", ...headers } });
  };
  await connected(ext);
  const start = performance.now();
  await ext.commands.importHistory();
  const job = async () => (await ext.rows("meta")).find(({ key }) => key === "history").value;
  await until("the import", async () => (await job()).state === "finished", 1_800_000);
  const took = performance.now() - start;
  if ((await job()).failed.length > 0) throw new Error(`The import failed: ${JSON.stringify((await job()).failed)}`);
  engine.intercept = undefined;
  return took;
}

/** Streams the bytes, and resolves with the time until the session that they end with is stored. Dexie announces each commit. */
export async function timeToStore(engine, ext, bytes, lastSessionId) {
  await ext.blank.evaluate(`void (window.stored = new Promise((resolve) => {
    const channel = new BroadcastChannel("x-storagemutated-1");
    channel.onmessage = ({ data }) => JSON.stringify(data).includes("${lastSessionId}") && (resolve(Date.now()), channel.close());
  }))`);
  const began = Date.now();
  engine.write(bytes);
  return (await ext.blank.evaluate("window.stored")) - began;
}

export const totals = async (ext) => (await ext.rows("meta")).find(({ key }) => key === "totals")?.value;

/** The heap in MB, after a garbage collection. `target` is a Chromium page or worker target. */
export async function heapOf(target) {
  const session = await target.createCDPSession();
  await session.send("HeapProfiler.collectGarbage");
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  await session.detach();
  return usedSize / 1e6;
}

/** Resolves when the background has indexed all that is stored. */
export const indexed = (ext) =>
  until("the index", () => sleep(500).then(async () => (await ext.rows("stale")).length === 0), 3_600_000);
