// Made-up Claude Code history that is shaped like the real thing: about 270 lines and 50 answers to the MB, of which
// 30% is the conversation. The rest is what Claude Code writes around it. All text is real code and documentation.
import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RARE } from "./seed.ts";

const DAY = 86_400_000;
const PROJECTS = 20;

/** Code and prose from the installed packages, without minified files. */
function readTexts() {
  const texts = { code: [], prose: [] };
  for (const name of readdirSync("node_modules", { recursive: true }).sort()) {
    const [file, kind] = [join("node_modules", name), name.endsWith(".md") ? "prose" : "code"];
    const found = /\.(md|ts|js|css)$/.test(name) && statSync(file);
    if (!found?.isFile?.() || found.size < 3000 || found.size > 300_000) continue;
    const text = readFileSync(file, "utf8");
    if (!/.{400}/.test(text)) texts[kind].push({ name, text });
  }
  return texts;
}

let texts;

function createRandom(seed) {
  let state = (seed * 7919 + 1) % 2147483647;
  const share = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const below = (n) => Math.floor(share() * n);
  const digits = (n, alphabet) => Array.from({ length: n }, () => alphabet[below(alphabet.length)]).join("");
  const hex = (n) => digits(n, "0123456789abcdef");
  for (let i = 0; i < 5; i++) share();
  return {
    share,
    below,
    hex,
    base62: (n) => digits(n, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"),
    uuid: () => `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`,
    /** Most values are below the mean, and a few are many times as large. */
    skewed: (mean) => Math.ceil(mean * 0.5 * Math.log(share()) ** 2),
  };
}

/** `size` scales every text, so that many messages can be made without filling the disk. */
function sessionLines(number, began, { answers, size }) {
  const random = createRandom(number);
  const [sessionId, cwd] = [random.uuid(), `/home/dev/project-${number % PROJECTS}`];
  const [lines, counts] = [[], { answers: 0, prompts: 0, conversation: 0 }];
  let [parentUuid, time] = [null, began];

  function passage(kind, meanLength) {
    const length = 20 + Math.min(random.skewed(meanLength * size), 50_000);
    const pick = () => texts[kind][random.below(texts[kind].length)];
    let { name, text } = pick();
    while (text.length < length) text += pick().text;
    const from = text.indexOf("\n", random.below(Math.max(1, text.length - length))) + 1;
    const piece = text.slice(from, from + length).toWellFormed();
    return { path: `${cwd}/src/${name.split("/").slice(-2).join("/")}`, text: piece.trim() || "Done.", whole: text };
  }
  const prose = (meanLength) => passage("prose", meanLength).text;
  const timestamp = () => new Date((time += 200 + random.below(4000))).toISOString();

  function add(type, fields) {
    const uuid = random.uuid();
    const place = { userType: "external", entrypoint: "cli", cwd, sessionId, version: "2.1.358", gitBranch: "main" };
    lines.push({ parentUuid, isSidechain: false, type, ...fields, uuid, timestamp: timestamp(), ...place });
    parentUuid = uuid;
    if (fields.message) counts.conversation += JSON.stringify(fields.message.content).length;
  }

  function toolCall() {
    const kind = random.share();
    if (kind < 0.3) {
      const { path, text } = passage("code", 13_000);
      const content = text
        .split("\n")
        .map((line, i) => `${i + 1}\t${line}`)
        .join("\n");
      const details = { type: "text", file: { filePath: path, content: text } };
      return { name: "Read", input: { file_path: path }, content, details };
    }
    if (kind < 0.5) {
      const [{ path, text, whole }, after] = [passage("code", 700), passage("code", 1100).text];
      const marked = (sign, code) => code.split("\n").map((line) => sign + line);
      const hunk = {
        oldStart: 1,
        oldLines: 1,
        newStart: 1,
        newLines: 1,
        lines: [...marked("-", text), ...marked("+", after)],
      };
      const originalFile = whole.slice(0, 20_000 * size).toWellFormed();
      const details = { filePath: path, oldString: text, newString: after, originalFile, structuredPatch: [hunk] };
      const input = { file_path: path, old_string: text, new_string: after };
      return { name: "Edit", input, content: `The file ${path} has been updated successfully.`, details };
    }
    const { path, text } = passage(kind < 0.9 ? "code" : "prose", 4800);
    const stdout = `commit ${random.hex(40)}\n${text}`;
    const input = { command: `git show HEAD~${random.below(50)} -- ${path} | head -200`, description: prose(30) };
    return { name: "Bash", input, content: stdout, details: { stdout, stderr: "", interrupted: false } };
  }

  function answer(blocks, stop_reason) {
    const [id, requestId] = [`msg_01${random.base62(22)}`, `req_011${random.base62(21)}`];
    const usage = {
      input_tokens: 1 + random.below(9),
      cache_creation_input_tokens: random.below(4000),
      cache_read_input_tokens: 20_000 + random.below(90_000),
      output_tokens: random.below(900),
      server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
      service_tier: "standard",
      speed: "standard",
    };
    const model = "claude-opus-5-6";
    const params = { model, system: prose(2200) };
    lines.push({ type: "api-request", sessionId, id: random.uuid(), timestamp: timestamp(), params });
    for (const block of blocks)
      add("assistant", {
        message: { id, type: "message", role: "assistant", model, content: [block], stop_reason, usage },
        requestId,
      });
    counts.answers++;
  }

  function step() {
    const [{ name, input, content, details }, id] = [toolCall(), `toolu_01${random.base62(22)}`];
    const thinks = random.share() < 0.25;
    const thinking = thinks && {
      type: "thinking",
      thinking: prose(700),
      signature: random.base62(Math.ceil(500 * size)),
    };
    const text = random.share() < 0.5 && { type: "text", text: prose(150) };
    answer([thinking, text, { type: "tool_use", id, name, input }].filter(Boolean), "tool_use");
    const result = { tool_use_id: id, type: "tool_result", content };
    add("user", { message: { role: "user", content: [result] }, toolUseResult: details });
    add("attachment", {
      attachment: { type: "hook_success", hookName: "PostToolUse", toolUseID: id, stdout: prose(1500) },
    });
  }

  for (const wanted = 1 + random.skewed(answers - 4); counts.answers < wanted; counts.prompts++) {
    const prompt = prose(300) + (counts.prompts === 0 && number % 50 === 0 ? ` ${RARE}` : "");
    lines.push({ type: "queue-operation", operation: "dequeue", timestamp: timestamp(), sessionId });
    add("user", { message: { role: "user", content: prompt }, promptSource: "typed" });
    lines.push({
      type: "file-history-snapshot",
      messageId: parentUuid,
      snapshot: { messageId: parentUuid, trackedFileBackups: {} },
    });
    add("attachment", { attachment: { type: "prompt_snapshot", systemPrompt: [prose(7000)] } });
    for (let steps = random.below(12); steps > 0; steps--) step();
    answer([{ type: "text", text: prose(1200) }], "end_turn");
    add("system", { subtype: "turn_duration", durationMs: random.below(90_000) });
    lines.push({
      type: "last-prompt",
      lastPrompt: prompt.slice(0, 200).toWellFormed(),
      leafUuid: parentUuid,
      sessionId,
    });
  }
  return { sessionId, cwd, lines, counts, ended: time };
}

/**
 * Writes sessions of the past year into `home` until `isEnough` accepts the totals. `answers` is a session's mean. The
 * same options always give the same sessions.
 */
export function writeHistory(home, isEnough, { answers = 65, size = 1 } = {}) {
  texts ??= readTexts();
  const totals = { home, sessions: [], bytes: 0, lines: 0, answers: 0, messages: 0, conversation: 0 };
  for (let number = 0; !isEnough(totals); number++) {
    const began = Date.now() - (2 + ((number * 37) % 365)) * DAY + number * 1000;
    const { sessionId, cwd, lines, counts, ended } = sessionLines(number, began, { answers, size });
    const folder = join(home, ".claude/projects", cwd.replaceAll("/", "-"));
    const [file, bytes] = [
      join(folder, `${sessionId}.jsonl`),
      Buffer.from(`${lines.map((line) => JSON.stringify(line)).join("\n")}\n`),
    ];
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, bytes);
    utimesSync(file, new Date(ended), new Date(ended));
    totals.sessions.push({ id: sessionId, cwd, messages: counts.answers + counts.prompts });
    totals.bytes += bytes.length;
    totals.lines += lines.length;
    totals.answers += counts.answers;
    totals.messages += counts.answers + counts.prompts;
    totals.conversation += counts.conversation;
  }
  return totals;
}
