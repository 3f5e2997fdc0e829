import { afterAll, beforeAll, expect, test } from "vitest";
import { importStories } from "../demo/history.ts";
import { run, say, story } from "../fakes/stories.ts";
import { violations } from "../rig/appearance.ts";
import { attributes, fill, pick, press, text, texts } from "../rig/page.ts";
import { key } from "../rig/sessions-tab.ts";
import { inEachBrowser, launchPastFirstRun, openForTest } from "./browsers.ts";

const DAY = 86_400_000;
const edit = (before, after) => ({ kind: "edit", file: "src/links.ts", before, after });
const session = (title, agent, daysAgo, prompt, steps, more) =>
  story(title, agent, [{ prompt, steps }], { began: Date.now() - daysAgo * DAY, ...more });

const stories = () => [
  session(
    "Dead links",
    "claude-code",
    40,
    "Building the site failed because of two <b>links</b> in a Markdown file",
    [
      edit("return links;", "return links.filter(isAlive);"),
      run("git commit -am 'Skip dead links'", "[docs 1a2b3c4] Skip dead links\n 1 file changed"),
      say("Done."),
    ],
    { branch: "docs" },
  ),
  session("Anchors", "codex", 20, "Check each link's anchor", [edit("check(url);", "checkAnchor(url);"), say("Done.")]),
  session("Rename", "opencode", 2, "Rename it, then build", [run("sed -i 's/url/href/' src/links.ts"), say("Done.")]),
  session("Tax", "codex", 1, "The build fails", [say("Done.")], { folder: "/home/dev/billing" }),
];

inEachBrowser("search and file history", (name) => {
  let ext;
  beforeAll(async () => {
    ext = await launchPastFirstRun(name);
    await importStories(ext, stories());
  });
  afterAll(() => ext.close());

  const titlesIn = (page) => async () => (await texts(page, ".results h3")).sort();

  test("a half-remembered question finds its session as it is typed, and says which words each result has", async () => {
    const page = await openForTest(ext, "sessions.html#/");
    await key(page, "/");
    await page.keyboard.type("the build fails on a link in markdwon");
    await expect.poll(() => text(page, "[data-corrections]")).toBe("Also searched for “markdown”.");
    expect((await texts(page, ".results h3"))[0]).toBe("Dead links");
    expect(await attributes(page, "[data-has]", "data-has")).toEqual(["forms", "some", "some", "some"]);
    expect(await text(page, ".results > li:first-child")).toMatch(/shop · Claude Code · docs.*<b>links<\/b>/);
    expect(await violations(ext, page)).toEqual([]);
    await page.click(".hits a");
    await expect.poll(() => text(page, ".target")).toContain("Building the site failed");
  });

  test("the menus and the keys narrow a search alike", async () => {
    const page = await openForTest(ext, "sessions.html#/search?q=done");
    await expect.poll(titlesIn(page)).toHaveLength(4);
    await pick(page, "Agent", "Codex");
    await expect.poll(titlesIn(page)).toEqual(["Anchors", "Tax"]);
    await pick(page, "Project", "shop");
    await expect.poll(titlesIn(page)).toEqual(["Anchors"]);
    expect(await text(page, "h2")).toBe('Search: done agent:codex project:"=/home/dev/shop"');
    for (const [query, titles] of [
      ["done since:7d", ["Rename", "Tax"]],
      ["branch:docs", ["Dead links"]],
      ["agent:opencode", ["Rename"]],
      ["commit:1a2b3c4d5e", ["Dead links"]],
    ]) {
      await fill(page, "Search all sessions", query);
      await expect.poll(titlesIn(page)).toEqual(titles);
    }
  });

  test("a file's history lists every agent's changes, and leads from a line to its session and its commit", async () => {
    const page = await openForTest(ext, "sessions.html#/search");
    await press(page, "a file's history");
    await fill(page, "File", "links.ts");
    await expect
      .poll(() => texts(page, "[data-change]"))
      .toEqual([
        expect.stringMatching(/^Renamepossible change.*OpenCode.*Rename it.*sed -i/s),
        expect.stringMatching(/^Anchors.*Codex.*\+checkAnchor/s),
        expect.stringMatching(/^Dead links.*Claude Code.*Building the site.*isAlive.*1a2b3c4 Skip dead links/s),
      ]);
    expect(await violations(ext, page)).toEqual([]);
    await fill(page, "Line", "const written = byHand();");
    await expect.poll(() => text(page, "[data-blame=unknown]")).toContain("does not know");
    await fill(page, "Line", "  return links.filter(isAlive);");
    await expect.poll(() => attributes(page, "[data-blame]", "data-blame")).toEqual(["written"]);
    await press(page, "Dead links");
    await press(page, "Commits");
    await expect.poll(() => text(page, "dialog [data-commit]")).toMatch(/^1a2b3c4.*Skip dead links.*docs/);
    expect(await violations(ext, page)).toEqual([]);
  });
});
