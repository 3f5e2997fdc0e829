import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { h } from "preact";
import { render } from "preact-render-to-string";
import { expect, test } from "vitest";
import { diffOfEdit, sectionsOf } from "../../lib/format/call-sections.ts";
import { markdown } from "../../lib/format/markdown.tsx";
import { commandIn } from "../../lib/format/shell.ts";
import { callTitle, describeCallFailure } from "../../lib/format/shown.ts";
import { ansi, diffLines } from "../../lib/format/terminal.tsx";
import { sourceOf } from "../../lib/sources/registry.ts";
import { newMessage } from "../../lib/transcript/message.ts";
import { toMessageOutline } from "../../lib/transcript/outline.ts";
import { groupIntoTurns, indexTurns } from "../../lib/transcript/turns.ts";
import { parseRoute, sessionLink } from "../../lib/view/routes.ts";
import { modelView } from "../fakes/reading.ts";
import { recording } from "../fakes/recordings.ts";
import { stepped } from "../fakes/stepped.ts";
import { conversation, event, partEvent, sessionEvents, toolPart } from "../fakes/transcripts.ts";

const html = (text) => render(markdown(text, (code) => h("pre", null, code)));

test("whatever the Markdown, only harmless elements and safe links come out", () => {
  const pieces = [
    "<script>",
    "<img src=x onerror=y>",
    "![a](http://x/y)",
    "[a](",
    "javascript:x",
    "JaVa\tscript:x",
    "&#106;avascript:x",
    "data:text/html,x",
    "//x",
    ")",
    "<",
    ">",
    "\n\n",
    "[r]: ",
    "[r]",
    "`",
    "```",
    "*",
    "|a|\n|-|\n",
    "> ",
    "- [x] ",
    "https://ok.test",
    "&#1114112;",
  ];
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14 }), (chosen) => {
    const tags = html(chosen.join("")).match(/<(?:"[^"]*"|[^">])*>/g);
    const allowed =
      /^<\/?(div|p|pre|code|em|strong|del|ul|ol|li|hr|blockquote|table|thead|tbody|tr|th|td|a)( (class|style|start|dir)="[^"]*"| href="(https?|mailto):[^"]*" title="[^"]*" target="_blank" rel="noreferrer")*\/?>$/;
    expect(tags.filter((tag) => !allowed.test(tag))).toEqual([]);
  });
  fc.assert(property, { numRuns: 1000 });
});

test("Markdown keeps what was written", () => {
  expect(html("a &amp; b `&amp; <i>` <b>c</b>")).toContain("a &amp; b <code>&amp;amp; &lt;i></code> &lt;b>c&lt;/b>");
  expect(html("[open](javascript:void(0))")).toContain("[open](javascript:void(0))");
  expect(html("| a |\n| --: |\n| 1 |")).toContain('<td style="text-align:right;">1</td>');
  for (const unit of ["*a ", "[a](", "> ", "_"]) expect(html(unit.repeat(12_000))).toContain(unit.repeat(100));
});

test("terminal colours become classes, and a cut-off patch still shows", () => {
  expect(
    render(ansi("\x1b]0;title\x07\x1b[1;31m<b>\x1b[0m ok\x1b[2K")).replace(/<span class(="")?>|<\/span>/g, ""),
  ).toBe('<span class="ansi-red ansi-bold">&lt;b> ok');
  expect(
    render(diffLines(diffOfEdit({ patch: "Index: a\n--- a\n+++ a\n@@ -1,9 +1,9 @@\n-old\n+ne" }))).match(
      /hunk|removed|added|Index/g,
    ),
  ).toEqual(["hunk", "removed", "added"]);
});

test("a link to a message is read back as it was made, and no address throws", () => {
  const id = fc.string({ unit: "grapheme", minLength: 1, maxLength: 8 });
  const property = fc.property(id, id, fc.string(), (sessionId, messageId, query) => {
    expect(parseRoute(sessionLink(sessionId, messageId, query))).toEqual({
      page: "session",
      sessionId,
      messageId,
      query,
    });
    expect(parseRoute(`#/session/%${query}`).page).toMatch(/session|unknown/);
  });
  fc.assert(property);
});

test("the model sees the last summary, then its kept tail, and what follows", async () => {
  const { events, id } = recording("auto-compaction");
  const k = await stepped();
  await k.record(...events);
  const full = await k.full(id);
  const seen = async () =>
    (await modelView(k, id)).map(({ message }) => full.findIndex((one) => one.message.id === message.id));
  expect(await seen()).toEqual([6, 7, 8, 9]);
  await k.record(partEvent({ ...full[6].parts[0].data, tail_start_id: full[4].message.id }));
  expect(await seen()).toEqual([6, 7, 4, 5, 8, 9]);
});

test("after a revert of more than a window, the model's view ends where the revert begins", async () => {
  const k = await stepped();
  const { info, messages } = conversation(k.now(), 60);
  const ids = messages.map((message) => message.info.id);
  await k.record(
    ...sessionEvents({ info, messages }),
    event("session.updated", { info: { ...info, revert: { messageID: ids[6] } } }),
  );
  expect((await modelView(k, info.id, "last", 4)).map(({ message }) => message.id)).toEqual(ids.slice(2, 6));
});

test("a turn's figures are those of all of it, whichever of its messages are in the window", () => {
  const kinds = fc.array(
    fc.record({ isPrompt: fc.boolean(), cost: fc.nat(9), state: fc.constantFrom("pending", "committed", "local") }),
    { minLength: 1, maxLength: 25 },
  );
  const property = fc.property(kinds, fc.nat(), fc.nat(), (drawn, a, b) => {
    const all = drawn.map(({ isPrompt, cost, state }, i) => {
      const about = { role: isPrompt ? "user" : "assistant", cost, completed: 10 * i + 5 };
      return { message: { ...newMessage(["s", `m${i}`], "opencode-1", 10 * i), state, about }, blocks: [] };
    });
    const index = indexTurns(all.map(({ message }) => toMessageOutline(message)));
    const whole = groupIntoTurns(all, index);
    expect(whole.reduce((sum, { cost }) => sum + cost, 0)).toBe(drawn.reduce((sum, { cost }) => sum + cost, 0));
    expect(whole.at(-1).number).toBe(drawn.filter(({ isPrompt }) => isPrompt).length);
    const window = all.slice(a % all.length, (a % all.length) + 1 + (b % 8));
    const turns = groupIntoTurns(window, index);
    expect(turns.flatMap(({ messages }) => messages)).toEqual(window);
    for (const { messages: _, ...figures } of turns)
      expect(whole.find(({ id }) => id === figures.id)).toMatchObject(figures);
  });
  fc.assert(property);
});

const callOf = (part) => sourceOf().interpreter.blocks(null, [{ id: "p", data: { id: "p", ...part } }])[0].call;

test.each([
  ["x\n<bash_metadata>\nbash tool terminated command after exceeding timeout 5 ms\n</bash_metadata>", "timed out"],
  ["x\n\n(Command timed out after 5 ms)", "timed out"],
  ["x\n<bash_metadata>\nUser aborted the command\n</bash_metadata>", "stopped"],
  ["x\n\n(Command was aborted)", "stopped"],
  ["(Command was aborted) is what it would say\n", undefined],
])("an older engine's command that ends in %j reads as %s, and is sent as the engine gave it", (output, trouble) => {
  const call = callOf(toolPart("bash", { command: "sleep 9" }, output, { metadata: { exit: null } }));
  expect([describeCallFailure(call), call.failure, call.status]).toEqual([trouble, undefined, "completed"]);
});

test("a call's inside has no JSON, and a patch has a diff for each file", () => {
  const inside = (part) => sectionsOf(callOf(part)).map(({ kind, label, text }) => [kind, label, text]);
  expect(inside(toolPart("mcp_issue", { title: 'Say "hi"', labels: ["a"], body: "one\ntwo" }, "Made"))).toEqual([
    ["field", "title", 'Say "hi"'],
    ["field", "labels.0", "a"],
    ["code", "body", "one\ntwo"],
    ["terminal", undefined, "Made"],
  ]);
  const files = ["/a.ts", "/b.ts"].map((filePath) => ({ filePath, patch: `Index: ${filePath}\n@@ -1 +1 @@\n+x\n` }));
  const patch = toolPart("apply_patch", { patchText: "*** Begin Patch" }, "", { metadata: { files, diff: "all" } });
  expect(inside(patch).map((section) => section[2])).toEqual([
    "/a.ts",
    "@@ -1 +1 @@\n+x\n",
    "/b.ts",
    "@@ -1 +1 @@\n+x\n",
  ]);
  expect([patch, toolPart("glob", { pattern: "**/*.ts" }, "", { title: "src" })].map(callOf).map(callTitle)).toEqual([
    "2 files: a.ts, b.ts",
    "**/*.ts",
  ]);
});

test("in a Windows folder the command has nothing that cmd or PowerShell 5 would interpret", () => {
  const resume = ["claude", "--resume", "1-a"];
  expect(commandIn("\\\\?\\D:\\R&D (old)\\it's", resume)).toBe(`pushd "D:\\R&D (old)\\it's"\r\nclaude --resume 1-a`);
  expect(commandIn("C:/app", ["codex", "a&calc"])).toBe('pushd "C:/app"\r\ncodex a_calc');
  const property = fc.property(fc.string({ unit: fc.constantFrom(..."a '’\"”$`%![&;\né") }), (name) => {
    const line = commandIn(`C:\\${name}`, resume);
    const [, encoded] = line.match(/^powershell -NoProfile -EncodedCommand ([\w+/=]+)$/) ?? [];
    if (!encoded) return void expect(line).toMatch(/^pushd "C:\\[a '’&;é]*"\r\nclaude --resume 1-a$/);
    const script = /^Set-Location -LiteralPath '((?:[^'’]|''|’’)*)' -ErrorAction Stop; claude --resume 1-a$/;
    const [, literal] = Buffer.from(encoded, "base64").toString("utf16le").match(script);
    expect(literal.replace(/(['’])\1/g, "$1")).toBe(`C:\\${name}`);
  });
  fc.assert(property);
});

test("whatever a folder is called, the shell gets it as one word", () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(..."a '\"$`\\;\n*é-"), minLength: 1 }), (folder) => {
    const line = commandIn(`/${folder}`, ["echo", "$x"]).replace(/^cd/, "printf %s");
    expect(execFileSync("sh", ["-c", line], { encoding: "utf8" })).toBe(`/${folder}$x\n`);
  });
  fc.assert(property, { numRuns: 30 });
});
