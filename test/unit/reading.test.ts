import fc from "fast-check";
import { h } from "preact";
import { render } from "preact-render-to-string";
import { expect, test } from "vitest";
import { markdown } from "../../lib/format/markdown.tsx";
import { ansi, diffLines } from "../../lib/format/terminal.tsx";
import { listRows } from "../../lib/search/session-list.ts";
import { briefOf, modelSees } from "../../lib/transcript/outline.ts";
import { newSession } from "../../lib/transcript/records.ts";
import { addUsage, noUsage, usageBy } from "../../lib/transcript/usage.ts";
import { parseRoute, sessionLink } from "../../lib/view/routes.ts";
import { createWorkerApi } from "../../lib/worker/api.ts";
import { recording } from "../fakes/recordings.ts";
import { stepped } from "../fakes/stepped.ts";
import { partEvent } from "../fakes/transcripts.ts";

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
      /^<\/?(div|p|pre|code|em|strong|del|ul|ol|li|hr|blockquote|table|thead|tbody|tr|th|td|a)( (class|style|start)="[^"]*"| href="(https?|mailto):[^"]*" title="[^"]*" target="_blank" rel="noreferrer")*\/?>$/;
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
    render(diffLines("Index: a\n--- a\n+++ a\n@@ -1,9 +1,9 @@\n-old\n+ne")).match(/hunk|removed|added|Index/g),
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

test("the list shows each session once, under its parent, whatever the parents", () => {
  const property = fc.property(fc.array(fc.option(fc.nat(12), { nil: undefined }), { maxLength: 12 }), (parents) => {
    const sessions = parents.map((parent, i) => ({
      ...newSession(`s${i}`),
      directory: `d${i % 2}`,
      parentId: parent === undefined ? undefined : `s${parent}`,
    }));
    const rows = listRows(sessions, new Set()).filter(({ kind }) => kind === "session");
    expect(rows.map(({ session }) => session.id).sort()).toEqual(sessions.map(({ id }) => id).sort());
    for (const [i, { session, depth }] of rows.entries())
      if (depth > 0)
        expect(rows.slice(0, i).findLast((row) => row.depth === depth - 1).session.id).toBe(session.parentId);
  });
  fc.assert(property);
});

test("projects whose folders share a name are told apart", () => {
  const sessions = ["/work/api", "C:\\code\\api", "/work/web"].map((directory, i) => ({ id: `s${i}`, directory }));
  const projects = listRows(sessions, new Set()).filter(({ kind }) => kind === "project");
  expect(projects.map(({ namesake }) => namesake)).toEqual([true, true, false]);
});

test("the model sees the last summary, its kept tail, and what follows", async () => {
  const { events, id } = recording("auto-compaction");
  const k = await stepped();
  await k.record(...events);
  async function seen() {
    const messages = await k.messages(id);
    return messages
      .map(modelSees(messages.map(briefOf), await k.session(id)).has)
      .map(Number)
      .join("");
  }
  expect(await seen()).toBe("0000001111");
  const full = await k.full(id);
  await k.record(partEvent({ ...full[6].parts[0].data, tail_start_id: full[4].message.id }));
  expect(await seen()).toBe("0000111111");
});

test("forked history is counted once, with or without its original", async () => {
  const { sessions } = recording("fork");
  for (const loaded of [Object.values(sessions), Object.values(sessions).slice(1)]) {
    const k = await stepped();
    for (const session of loaded) k.engine.load(session);
    await k.catchUp();
    const rows = await createWorkerApi(k.db).usage();
    expect(rows.reduce(addUsage, noUsage())).toMatchObject({ answers: 2, input: 240, output: 40 });
    expect(usageBy(rows, "model").map(([model]) => model)).toEqual(["scripted"]);
  }
});
