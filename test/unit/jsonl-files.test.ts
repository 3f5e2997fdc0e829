// Transcript files as users have them: growing, truncated, corrupt, compressed, saved again, and among other files.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TRANSCRIPT_LOCATIONS } from "../../lib/sources/agents.ts";
import { jsonlReader } from "../../lib/sources/claude-code/reader.ts";
import { isInjected, splitInjected } from "../../lib/sources/jsonl/claude-code-prompts.ts";
import { createJsonlParser, isResumable } from "../../lib/sources/jsonl/parser.ts";
import { kindOfPicked } from "../../lib/sources/jsonl/paths.ts";
import { sourceOf } from "../../lib/sources/registry.ts";
import { importPatches } from "../../lib/store/recording/record-jsonl.ts";
import { isCopy, isReverted } from "../../lib/transcript/session.ts";
import { withoutPrivate } from "../../lib/transcript/tagged-spans.ts";
import { exported, sample } from "../fakes/files.ts";
import {
  asLines,
  claudeSession,
  everythingIn,
  fixturePaths,
  fixtureText,
  importBytes,
  outlineOf,
} from "../fakes/jsonl-files.ts";
import { usageOf } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";
import { slowRuns } from "../tags.ts";

const TRANSCRIPTS = ["claude-code", "codex"].flatMap((format) =>
  fixturePaths(format).flatMap((path) => (/meta|index/.test(path) ? [] : { format, text: readFileSync(path, "utf8") })),
);

async function resultOf(...files) {
  const k = await stepped({ connected: false });
  for (const bytes of files) await importBytes(k, bytes);
  return everythingIn(k);
}

const ticking = () => {
  let time = Date.UTC(2026, 11, 1);
  return () => (time += 1000);
};

const cuts = fc
  .array(
    fc.noBias(fc.nat(1000)).map((share) => share / 1000),
    { maxLength: 4 },
  )
  .map((shares) => shares.sort((a, b) => a - b));

test("importing a file at any points of its growth gives what importing it once does", async () => {
  const property = fc.asyncProperty(fc.constantFrom(...TRANSCRIPTS), cuts, async ({ text }, shares) => {
    const first = text.indexOf("\n") + 1;
    const grown = shares.map((share) => text.slice(0, first + Math.floor(share * (text.length - first))));
    expect(await resultOf(...grown, text)).toEqual(await resultOf(text));
  });
  await fc.assert(property, slowRuns(50));
});

test("so does resuming at any lines from a position that has been stored, which holds none of the text", async () => {
  const property = fc.asyncProperty(fc.constantFrom(...TRANSCRIPTS), cuts, async ({ format, text: whole }, shares) => {
    // Claude Code 1 writes a title before the line that it belongs to. A stored position holds no text, so it would
    // drop that title.
    const text = whole.replace(/^\{"type":"summary".*\n/gm, "");
    const [k, own, lines] = [
      await stepped({ connected: false }),
      await sourceOf(format).jsonl.load(),
      text.split(/(?<=\n)/),
    ];
    let [position, from] = [{ state: own.begin("") }, 0];
    for (const to of [...shares, 1].map((share) => Math.floor(share * lines.length))) {
      const reading = createJsonlParser(format, own, position);
      reading.feed(lines.slice(from, to).join(""));
      await importPatches(k.db, reading.take(), { now: k.now(), restores: "pruned" });
      [position, from] = isResumable(position) ? [structuredClone(position), to] : [{ state: own.begin("") }, 0];
      expect(JSON.stringify(position, (_, value) => (value instanceof Map ? [...value] : value))).not.toMatch(
        / [a-z]+/,
      );
    }
    expect(await everythingIn(k)).toEqual(await resultOf(text));
  });
  await fc.assert(property, slowRuns(50));
});

test("no value in any field of a line stops the import, or leaves a message that cannot be shown or exported", async () => {
  const property = fc.asyncProperty(
    fc.constantFrom(...TRANSCRIPTS),
    fc.infiniteStream(fc.nat()),
    fc.jsonValue({ maxDepth: 1 }),
    async ({ text }, random, value) => {
      const lines = text
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      for (const line of lines.slice(1)) {
        const pick = (holder) => Object.keys(holder)[random.next().value % Object.keys(holder).length];
        let [holder, key] = [line, pick(line)];
        while (Object(holder[key]) === holder[key] && random.next().value % 4 > 0)
          [holder, key] = [holder[key], pick(holder[key])];
        if (key !== undefined && random.next().value % 2) holder[key] = value;
      }
      const k = await stepped({ connected: false });
      expect(await importBytes(k, asLines(lines))).toMatchObject({ kind: "imported" });
      for (const { id } of await everythingIn(k))
        for (const format of ["md", "json"]) await exported(k, { ids: [id], format, mask: { secrets: [] } });
    },
  );
  await fc.assert(property, slowRuns(80));
});

test("lines of Claude Code's that come twice, anywhere later, change nothing", async () => {
  const ofClaude = TRANSCRIPTS.filter(({ format }) => format === "claude-code");
  const property = fc.asyncProperty(fc.constantFrom(...ofClaude), fc.nat(), fc.nat(), async ({ text }, a, b) => {
    const lines = text.split(/(?<=\n)/);
    const [first, later] = [a % lines.length, b % lines.length].sort((x, y) => x - y);
    const twice = lines.toSpliced(later + 1, 0, lines[first]).join("");
    const said = async (file) =>
      (await resultOf(file)).map(({ about, messages }) => [
        about.rewinds,
        messages.map(({ id, digests, about }) => [id, digests, about.tokens, about.replyTo]),
      ]);
    expect(await said(twice)).toEqual(await said(text));
  });
  await fc.assert(property, slowRuns(80));
});

const PROMPTS = [
  (session, text, more) => session.user(text, more),
  (session, text, more) =>
    session.user("", { ...more, type: "attachment", attachment: { type: "queued_command", prompt: text } }),
  (session, text, more) => session.user(`<bash-input>${text}</bash-input>`, more),
];

test("after any prompts and rewinds, just those stand that lead to the last", async () => {
  const property = fc.asyncProperty(
    fc.array(fc.tuple(fc.option(fc.nat(), { freq: 2 }), fc.constantFrom(...PROMPTS)), { minLength: 1, maxLength: 10 }),
    async (rewinds) => {
      const session = claudeSession({ now: ticking() });
      const [lines, keptTurns] = [[], []];
      for (const [i, [back, say]] of rewinds.entries()) {
        const [undone] = back === null || i === 0 ? [] : keptTurns.splice(back % keptTurns.length);
        const prompt = say(session, `Prompt ${i}`, undone && { parentUuid: undone.parentUuid });
        const answer = session.answer([{ type: "text", text: "Yes." }]);
        keptTurns.push({ ...prompt, ids: [prompt.uuid, answer.message.id] });
        lines.push(prompt, answer);
      }
      const k = await stepped({ connected: false });
      await importBytes(k, asLines(lines));
      const stored = await k.session(session.id);
      const kept = (await k.messages(session.id)).filter((message) => !isReverted(message, stored));
      expect(kept.map(({ id }) => id)).toEqual(keptTurns.flatMap(({ ids }) => ids));
    },
  );
  await fc.assert(property, slowRuns(40));
});

/** One frame of Zstandard, with the bytes in a block that is stored as it is. */
function zstd(text) {
  const bytes = Buffer.from(text);
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, 0, 0, 0]);
  head.writeUIntLE((bytes.length << 3) | 1, 6, 3);
  return Buffer.concat([head, bytes]);
}

const SAVED = {
  "with CRLF and a byte-order mark": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "with CR alone": (text) => text.replaceAll("\n", "\r"),
  "as UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "as big-endian UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "with no last line end": (text) => text.trimEnd(),
  "with a line above, and empty ones between": (text) => `My session\n${text.replaceAll("\n", "\n\n")}`,
  "with zeros where a crash was": (text) => text.replace("\n", "\n\0\0\0"),
  "indented by jq": (text) => text.replace(/.+/g, (line) => JSON.stringify(JSON.parse(line), null, 2)),
  "as one list": (text) => `[${text.trim().replaceAll("\n", ",")}]`,
  "with its numbers in quotes": (text) => text.replace(/("(?:\w+_tokens|ordinal|exit_code)":)(\d+)/g, '$1"$2"'),
  "by gzip": (text) => gzipSync(text),
  "by zstd": zstd,
};

test.each(Object.entries(SAVED))("a file saved %s reads the same", async (_, save) => {
  for (const text of [fixtureText("claude-code/terminal"), fixtureText("codex/tool")].map((own) =>
    own.replaceAll("leeks", "лук 🌱"),
  ))
    expect(await resultOf(save(text))).toEqual(await resultOf(text));
});

test("an export of OpenCode's opens compressed too, and a damaged archive says so", async () => {
  expect(await resultOf(gzipSync(sample("clean")))).toEqual(await resultOf(sample("clean")));
  for (const compress of [gzipSync, zstd])
    await expect(resultOf(compress(fixtureText("codex/tool")).subarray(0, 300))).rejects.toThrow(
      "compressed file is damaged or cut short",
    );
});

test("a file in another encoding waits for the user's decision", async () => {
  const k = await stepped();
  const bytes = Buffer.from(claudeSession().turn("Café au lait"), "latin1");
  expect([await importBytes(k, bytes), await k.db.sessions.count()]).toEqual([{ kind: "doubtful" }, 0]);
  expect(await importBytes(k, bytes, "file", true)).toMatchObject({ sessions: [{ added: 2 }] });
});

test("what is skipped is counted and named, and a grown file adds only its new part", async () => {
  const k = await stepped();
  const session = claudeSession();
  const [first, second] = [session.turn("One"), session.turn("Two 🌱")];
  const odd = `${asLines([{ type: "hologram" }, { type: "hologram" }])}{"type": "us\n`;
  const whole = Buffer.from(first + odd + second);
  expect(await importBytes(k, whole.subarray(0, whole.indexOf("🌱") + 2))).toMatchObject({
    sessions: [{ added: 2, unchanged: 0 }],
    skipped: [
      ["of type “hologram”", 2],
      ["not JSON", 1],
      ["cut off at the end of the file", 1],
    ],
  });
  expect(await importBytes(k, whole)).toMatchObject({ sessions: [{ added: 2, updated: 0, unchanged: 2 }] });
});

test("a line past the limit is skipped, and the next is read", () => {
  const session = claudeSession();
  const reading = createJsonlParser("claude-code", jsonlReader, { state: jsonlReader.begin("") }, 1000);
  for (const piece of asLines([session.user("x".repeat(2000)), session.user("Short")]).match(/[\s\S]{1,300}/g))
    reading.feed(piece);
  const { sessions, skipped } = reading.take();
  expect([sessions.get(session.id).messages.size, [...skipped]]).toEqual([1, [["longer than 128 MB", 1]]]);
});

test("a masked export, imported over its session, replaces none of its text", async () => {
  for (const scenario of ["claude-code/terminal", "codex/tool"]) {
    const k = await stepped({ settings: { maskPatterns: ["[Hh]erbs?|[Ll]eeks|garden"] } });
    const { sessions } = await importBytes(k, fixtureText(scenario));
    const messages = async () =>
      (await everythingIn(k)).map(({ about, messages }) => [about.title, about.directory, messages]);
    const before = await messages();
    const { text } = await exported(k, { ids: [sessions[0].sessionId], format: "json", mask: { secrets: [] } });
    await importBytes(k, text);
    expect([/herb|leeks|garden/i.test(text), await messages()]).toEqual([false, before]);
  }
});

test("a masked export hides what spans several lines of a diff, and leaves plain text that begins like an address", async () => {
  const k = await stepped();
  const session = claudeSession({ now: ticking() });
  const added = ["<private>", "my diagnosis", "</private>"];
  const input = { file_path: "/notes.md", old_string: "a", new_string: added.join("\n") };
  const edit = (id, input, lines) => [
    session.answer([{ type: "tool_use", id, name: "Edit", input }]),
    session.user([{ type: "tool_result", tool_use_id: id, content: "Done" }], {
      toolUseResult: { structuredPatch: [{ lines }] },
    }),
  ];
  const lines = [
    session.user("data: 1,2,3 please sum"),
    ...edit(
      "first",
      input,
      added.map((line) => `+${line}`),
    ),
    ...edit("second", { ...input, new_string: "b" }, [...added.map((line) => ` ${line}`), "+b"]),
  ];
  await importBytes(k, asLines(lines));
  for (const format of ["md", "html", "json"]) {
    const { text } = await exported(k, { ids: [session.id], format, mask: { secrets: [] } });
    expect([text.includes("diagnosis"), text.includes("data: 1,2,3 please sum")]).toEqual([false, true]);
  }
});

test("forks keep to an origin that was kept local and deleted, though the nearer one is read later", async () => {
  const k = await stepped({ connected: false });
  const now = ticking();
  const [origin, fork, next] = ["/secret", "/open", "/open"].map((cwd) => claudeSession({ now, cwd }));
  await importBytes(k, origin.turn("One"));
  await k.commands.keepLocal(origin.id, true);
  await k.commands.deleteSession(origin.id, false);
  for (const [own, from] of [
    [next, fork],
    [fork, origin],
  ])
    await importBytes(k, asLines([own.user("Copied", { forkedFrom: { sessionId: from.id } })]));
  expect(await k.session(next.id)).toMatchObject({ keepLocal: true, movedFrom: ["/secret"] });
});

test("reminders and an editor's context inside a prompt are set apart from the user's words", async () => {
  const k = await stepped();
  const session = claudeSession({ now: ticking() });
  const prompts = [
    "<ide_opened_file>a.ts</ide_opened_file>\nFix it\n<system-reminder>Be brief</system-reminder>",
    "What is <system-reminder>?",
  ];
  await importBytes(k, asLines(prompts.map((prompt) => session.user(prompt))));
  expect(await outlineOf(k, session.id)).toEqual([
    "user | added: <ide_opened_file>a.ts</ide_opened_file> | Fix it | added: <system-reminder>Be brief</system-reminder>",
    "user | What is <system-reminder>?",
  ]);
  const context = "# Context from my IDE setup:\\n## Open tabs: a.ts\\n## My request for Codex:\\nFix it";
  const { sessions } = await importBytes(k, fixtureText("codex/plain").replaceAll("When do I plant beans?", context));
  expect([sessions[0].title, (await outlineOf(k, sessions[0].sessionId))[0]]).toEqual([
    "Fix it",
    "user | added: # Context from my IDE setup: | Fix it",
  ]);
});

test("setting reminders apart loses no word, and its pieces split no further", () => {
  const piece = fc.constantFrom(
    "<system-reminder>",
    "</system-reminder>",
    "<ide_selection>",
    "</ide_selection>",
    "a",
    " ",
    "\n",
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const split = splitInjected(pieces.join(""));
    expect(split.join("").replace(/\s/g, "")).toBe(pieces.join("").replace(/\s/g, ""));
    expect(split.flatMap(splitInjected)).toEqual(split);
  });
  fc.assert(property);
});

test("what is private stays so, wherever reminders or an editor's words stand in it", async () => {
  const piece = fc.constantFrom(
    "<system-reminder>r</system-reminder>",
    "<system-reminder><private></system-reminder>",
    " a ",
  );
  const property = fc.property(fc.array(piece), fc.array(piece), (before, within) => {
    const pieces = splitInjected(`${before.join("")} open <private>${within.join("secret")}secret`);
    const sent = pieces
      .filter((text) => !isInjected(text))
      .map(withoutPrivate)
      .join();
    expect([sent.includes("secret"), sent.includes("open"), sent.includes("<")]).toEqual([false, true, false]);
  });
  fc.assert(property);
  const k = await stepped();
  const prompt = "open <private>## My request for Codex: secret</private>";
  const { sessions } = await importBytes(k, fixtureText("codex/plain").replaceAll("When do I plant beans?", prompt));
  k.wait(Date.now());
  await k.commands.choose(sessions[0].sessionId, "send");
  await k.run();
  expect(k.memory.archived(`cx-${sessions[0].sessionId}`)[0].parts[0].text.trim()).toBe("open");
});

test("in any order of their files, a fork keeps to its origin's folders, and knows the copies that are not marked", async () => {
  const now = ticking();
  const [origin, fork, next] = ["/secret", "/open", "/other"].map((cwd) => claudeSession({ now, cwd }));
  const first = [origin.user("One"), origin.answer([{ type: "text", text: "Yes." }]), origin.user("Unanswered")];
  const copied = (lines, from, to, cwd) =>
    lines.map((line) => ({ ...line, cwd, sessionId: to.id, requestSessionId: line.message.id && from.id }));
  const second = [...copied(first, origin, fork, "/open"), fork.user("Two"), fork.answer([])];
  const third = [...copied(second, fork, next, "/other"), next.user("Three")];
  const orders = fc.shuffledSubarray([first, second, third], { minLength: 3 });
  const property = fc.asyncProperty(orders, async (files) => {
    const k = await stepped({ connected: false });
    for (const lines of files) await importBytes(k, asLines(lines));
    const stored = await k.session(fork.id);
    expect((await k.messages(fork.id)).map((one) => isCopy(one, stored))).toEqual([true, true, true, false, false]);
    expect((await k.session(next.id)).movedFrom.toSorted()).toEqual(["/open", "/secret"]);
  });
  await fc.assert(property, slowRuns(20));
});

test("an item of Codex's that comes during the next turn belongs to its own turn's script", async () => {
  const lines = fixtureText("codex/tool").split(/(?<=\n)/);
  const late = lines.filter((line) => /"CommandExecution"/.test(line));
  const [{ turn_id }, { id }] = [late[0], lines[0]].map((line) => JSON.parse(line).payload);
  const later = lines
    .filter((line) => /"turn_context"|"UserMessage"|"custom_tool_call"/.test(line))
    .map((line) => line.replaceAll(turn_id, "next").replace(/"((?:call_)?id)":"/g, '"$1":"next'));
  const outline = async (...text) => {
    const k = await stepped({ connected: false });
    await importBytes(k, text.flat().join(""));
    return (await outlineOf(k, id)).map((line) => line.split(" | ").sort());
  };
  expect(
    await outline(
      lines.filter((line) => !late.includes(line)),
      later,
      late,
    ),
  ).toEqual(await outline(lines, later));
});

test("a session is local if any folder that it has been in is", async () => {
  const k = await stepped({ settings: { localProjects: ["/home/dev/secret"] } });
  const session = claudeSession();
  await importBytes(k, asLines([session.user("One"), session.user("Two", { cwd: "/home/dev/secret/src" })]));
  await k.commands.choose(session.id, "send");
  await k.run();
  expect([(await k.session(session.id)).directory, await k.states(session.id)]).toEqual([
    "/home/dev/garden",
    ["local", "local"],
  ]);
});

test("Codex's earliest files, which have no wrappers and no times, open", async () => {
  const k = await stepped();
  const message = (role, text) => ({ type: "message", role, content: [{ type: "input_text", text }] });
  const lines = [
    { id: "early", timestamp: "2025-08-01T10:00:00.000Z", instructions: null },
    { record_type: "state" },
    message("user", "<environment_context>\n<cwd>/home/dev/shed</cwd></environment_context>"),
    message("user", "Open it."),
    {
      type: "function_call",
      name: "shell",
      call_id: "c",
      arguments: JSON.stringify({ command: ["bash", "-lc", "open"] }),
    },
    {
      type: "function_call_output",
      call_id: "c",
      output: JSON.stringify({ output: "locked", metadata: { exit_code: 1 } }),
    },
    message("assistant", "It is locked."),
  ];
  expect((await importBytes(k, asLines(lines))).skipped).toEqual([]);
  expect([(await k.session("early")).directory, await outlineOf(k, "early")]).toEqual([
    "/home/dev/shed",
    ["user | Open it.", "assistant | shell failed: open | It is locked."],
  ]);
});

test("a legacy fork of Codex's counts nothing of its copy, and a rollback takes turns back", async () => {
  const k = await stepped();
  const origin = fixtureText("codex/0.98.0")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const at = (ms, line) => ({ ...line, timestamp: new Date(Date.UTC(2026, 11, 28) + ms).toISOString() });
  const header = { ...origin[0], payload: at(0, { ...origin[0].payload, id: "fork" }) };
  const event = (payload) => ({ type: "event_msg", payload });
  const own = [
    { type: "user_message", message: "One" },
    { type: "thread_rolled_back", num_turns: 1 },
    { type: "user_message", message: "Two" },
  ];
  await importBytes(k, asLines(origin));
  const { answers } = await usageOf(k);
  await importBytes(
    k,
    asLines([
      ...[header, ...origin].map((line, i) => at(i >> 1, line)),
      ...own.map((payload, i) => at(5000 + i, event(payload))),
    ]),
  );
  k.wait(Date.now());
  await k.commands.choose("fork", "send");
  await k.run();
  expect([(await usageOf(k)).answers, k.memory.archived("cx-fork").map(({ parts }) => parts[0].text)]).toEqual([
    answers,
    ["Two"],
  ]);
});

const ID = "0508a824-63e0-45df-a65f-9fa257c08347";

test.each([
  [`.claude/projects/-a/${ID}.jsonl`, "transcripts"],
  [`dev/.claude/projects/-a/${ID}/subagents/agent-a1.jsonl`, "transcripts"],
  [`.claude/projects/-a/${ID}/subagents/agent-a1.meta.json`, "titles"],
  [`-a/${ID}.jsonl.gz`, "transcripts"],
  [`.codex/sessions/2026/12/27/rollout-2026-${ID}.jsonl.zst`, "transcripts"],
  [`.codex/archived_sessions/rollout-2026-${ID}_${ID}.jsonl`, "transcripts"],
  ["backup/session_index.jsonl", "titles"],
  ...[
    ".credentials.json",
    "history.jsonl",
    "settings.json",
    `debug/${ID}.jsonl`,
    "sessions/12.json",
    "projects/-a/notes.jsonl",
    `projects/-a/${ID}/tool-results/b.txt`,
  ].map((path) => [`.claude/${path}`]),
  ...["auth.json", "config.toml", "history.jsonl", "log/rollout-a.jsonl"].map((path) => [`.codex/${path}`]),
  ["backup/auth.json"],
])("of a folder, %s counts as %s", (path, kind) => {
  expect(kindOfPicked(TRANSCRIPT_LOCATIONS, path.split("/"))).toBe(kind);
});

test("a login is refused unopened, and an empty transcript is no error", async () => {
  const k = await stepped();
  for (const name of ["auth.json", ".credentials.json"])
    await expect(importBytes(k, sample("clean"), name)).rejects.toThrow("was not opened");
  expect(await importBytes(k, "", `${ID}.jsonl`)).toEqual({ kind: "imported", sessions: [], skipped: [] });
});
