import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { inert } from "../../lib/format/export-markdown.ts";
import { createNumberer, fileName } from "../../lib/format/file-name.ts";
import { usageCsv } from "../../lib/usage/csv.ts";
import { toUsage } from "../../lib/usage/ledger.ts";
import { exported, importText, sample } from "../fakes/files.ts";
import { RECORDINGS, recording } from "../fakes/recordings.ts";
import { stepped } from "../fakes/stepped.ts";
import { conversation, sessionEvents, toolPart } from "../fakes/transcripts.ts";
import { unzip } from "../rig/unzip.ts";

const HARMLESS = /^(p|h\d|pre|code|em|strong|del|a|ul|ol|li|input|blockquote|table|thead|tbody|tr|th|td|hr|br)$/;

/** The tags and links that a Markdown viewer would make, and that could run or load something. */
function activeIn(markdown) {
  const html = marked.parse(markdown);
  const tags = [...html.matchAll(/<([a-z!?][^\s>/]*)/gi)].map((match) => match[1]).filter((tag) => !HARMLESS.test(tag));
  return [
    ...tags,
    ...[...html.matchAll(/<a href="([^"]*)/g)]
      .map((match) => match[1])
      .filter((href) => !/^(https?|mailto):/i.test(href)),
  ];
}

test("every recorded session comes back the same from its JSON, and has a Markdown and an HTML form", async () => {
  const [from, to] = [await stepped(), await stepped()];
  for (const { events } of RECORDINGS) from.hear(...events);
  await from.write();
  const ids = await from.db.sessions.toCollection().primaryKeys();
  for (const id of ids) {
    await importText(to, (await exported(from, { ids: [id], format: "json" })).text);
    expect(await to.copy(id)).toMatchObject((await from.copy(id)).filter(({ info }) => info));
  }
  for (const format of ["md", "html"])
    expect(unzip((await exported(from, { ids, format })).buffer).size).toBe(ids.length);
});

test.each([
  ["file-edit", /\*\*edit\*\*.*```diff.*-north bed: beans\n> \+north bed: peas/s],
  ["retry", /> Retried 2 times/],
  ["fatal-error", /> Error: .*Scripted failure 401/],
  ["kill9", /then the carrots.*> The answer was interrupted, and never finished/s],
  ["revert", /removed in the agent/],
])("the Markdown of %s shows it", async (name, looks) => {
  const k = await stepped();
  await k.record(...recording(name).events);
  await k.run(700_000);
  k.restart();
  await k.write();
  await k.run(700_000);
  expect((await exported(k, { ids: [recording(name).id], format: "md" })).text).toMatch(looks);
});

test("subagents follow their parent in one file, and get files of their own in JSON", async () => {
  const k = await stepped();
  const { id, events, sessions } = recording("subagent");
  await k.record(...events);
  const headings = async (request) =>
    (await exported(k, { ids: [id], format: "md", ...request })).text.match(/^# /gm).length;
  expect([
    await headings({}),
    await headings({ subagents: true }),
    await headings({ subagents: true, ids: Object.keys(sessions) }),
  ]).toEqual([1, 2, 2]);
  const files = unzip((await exported(k, { ids: [id], format: "json", subagents: true })).buffer);
  expect([...files.values()].map((text) => JSON.parse(text).info.id).sort()).toEqual(Object.keys(sessions).sort());
});

test("markup is exported as text", async () => {
  const k = await stepped();
  const [{ sessionId }] = await importText(k, sample("markup"));
  const [md, html] = await Promise.all(["md", "html"].map((format) => exported(k, { ids: [sessionId], format })));
  expect(activeIn(md.text)).toEqual([]);
  expect(marked.parse(md.text)).toContain("&lt;script&gt;");
  expect(html.text).toContain("&lt;script>");
  expect(html.text).not.toMatch(/<(script|img|b)\b|href="javascript/);
});

test("no Markdown keeps the power to run or load anything, or to swallow what follows it", () => {
  const pieces = [
    "<script>",
    "<img src=x>",
    "<!--",
    "![a](http://x/a)",
    "[a](javascript:x)",
    "[a]",
    "[a]: javascript:x",
    "<javascript:x>",
    "```",
    "~~~",
    "`",
    "\\",
    "!",
    "[",
    "](",
    ")",
    "<",
    "b>",
    "\n",
    "\n\n",
    "\r",
    "    ",
    "> ",
    "- ",
    "# ",
    "|a|b|\n|-|-|\n",
    "*",
    "x ",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (first, second) => {
      const whole = `${inert(first)}\n\n## Next\n\n${inert(second)}`;
      expect([activeIn(whole), marked.parse(whole).includes("<h2>Next</h2>")]).toEqual([[], true]);
    }),
    { numRuns: 3000 },
  );
  const ordinary =
    "## Plan\n\n- Use `Vec<T>`, as [the book](https://example.com) says\n\n```rust\nlet a: Vec<u8>;\n```";
  expect(inert(ordinary)).toBe(ordinary);
});

test.each(["md", "html", "json"])("masking takes secrets out of %s and its name, and is a choice", async (format) => {
  const k = await stepped({ settings: { maskPatterns: ["ACME-\\d+", "\\d{12}"] } });
  const attachment = { type: "file", mime: "text/plain", url: `data:text/plain;base64,${btoa("leak5")}` };
  const session = conversation(k.now(), 1, { title: "ACME-77" }, () => [
    ["PASSWORD=leak1word <private>leak2</private>", attachment],
    [
      toolPart("bash", { command: "API_TOKEN=leak3abcdef123 deploy" }, "key leak4-held-by-us", {
        attachments: [attachment],
      }),
    ],
  ]);
  await k.record(...sessionEvents(session));
  const request = { ids: [session.info.id], format };
  const masked = await exported(k, { ...request, mask: { secrets: ["leak4-held-by-us"] } });
  expect(masked.name + masked.text).not.toMatch(new RegExp(`leak\\d|ACME-77|${btoa("leak5")}`));
  expect(masked.text).toContain(format === "json" ? session.messages[1].info.id : "deploy");
  expect((await exported(k, request)).text).toMatch(/ACME-77.*leak1.*leak2.*leak3.*leak4/s);
});

test("file names are safe on every system, and differ in any case", () => {
  const title = fc.oneof(
    fc.string({ unit: "binary", maxLength: 300 }),
    fc.constantFrom("CON", "con", "../..", "a.", "A", "a", "a~2", "\u202egpj.exe", "𠀀".repeat(99)),
  );
  fc.assert(
    fc.property(fc.array(title), (titles) => {
      const names = titles.map((text) => fileName(1_798_219_000_000, text, "html")).map(createNumberer());
      expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(names.length);
      for (const name of names) {
        expect(name).toMatch(/^2026-12-2\d [^<>:"/\\|?*.\p{C}]+(?<! )\.html$/u);
        expect(Buffer.byteLength(name)).toBeLessThan(255);
      }
    }),
  );
});

test("the usage CSV keeps text as text, and leaves unknown figures empty", () => {
  const row = { ...toUsage(), day: "2026-12-25", provider: "lab", agent: "@x", answers: 1 };
  const csv = usageCsv([
    { ...row, project: '=HYPERLINK("x")', model: " +1;@a", input: 12, cost: 5e8, estimate: 2e6 },
    { ...row, project: "/a,b\n-c", model: "", unknown: 1 },
  ]);
  expect(csv.split("\r\n").slice(1)).toEqual([
    `2026-12-25,"/a,b\n'-c","",1,1,,,,,,"lab","'@x",`,
    `2026-12-25,"'=HYPERLINK(""x"")","' +1;'@a",1,0,12,0,0,0,0.500000,"lab","'@x",0.002000`,
    "",
  ]);
});
