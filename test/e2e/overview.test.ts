import { beforeEach, expect, test } from "vitest";
import { createFakeEngine } from "../fakes/engine.ts";
import { conversation, sessionEvents, toolPart } from "../fakes/transcripts.ts";
import { violations } from "../rig/appearance.ts";
import { attributes, pick, press, text, texts } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { go } from "../rig/sessions-tab.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const DAY = 86_400_000;
const noonOf = (time) => new Date(time).setHours(12, 0, 0, 0);
const dayOf = (time) => new Date(time).toLocaleDateString("sv");

function session(created, title, directory, parts, info = {}) {
  const made = conversation(created, 1, { title, directory }, () => [`About ${title}`, [...parts, "Done."]]);
  Object.assign(made.messages[1].info, info);
  return made;
}

inEachBrowser("home, the list and usage", (name) => {
  const weekAgo = noonOf(Date.now() - 7 * DAY);
  const failing = toolPart("bash", { command: "npm test" }, "1 failed", { metadata: { exit: 1 } });
  const edit = (filePath) => toolPart("edit", { filePath, oldString: "a", newString: "b" }, "Edited");
  const old = Array.from({ length: 160 }, (_, i) => session(weekAgo - 30 * DAY + i, `Old ${i}`, "/home/dev/attic", []));
  const recent = [
    session(weekAgo, "Mend the cart", "/home/dev/shop", [failing, edit("cart.ts"), edit("tax.ts")], { cost: 2 }),
    session(weekAgo + 1, "Tidy", "/home/dev/shop", [toolPart("bash", { command: "ls" }, "")], {
      cost: 1,
      providerID: "reseller",
    }),
  ];
  let engine;
  let ext;
  let page;
  beforeEach(async () => {
    engine = createFakeEngine();
    ext = await launchForTest(name, { defaults: { engine: await engine.serve() } });
    await until("the stream", engine.listeners);
    page = await ext.open("sessions.html#/");
    await until("an empty digest", async () => (await text(page, ".home")).includes("will be summed up here"));
  });

  function record(...sessions) {
    for (const one of sessions) engine.load(one);
    engine.emit(...sessions.flatMap(sessionEvents));
  }

  test("home has the last day's digest, and each figure links to what it counts", async () => {
    record(...old.slice(0, 20), ...recent);
    const figures = () => texts(page, ".projects > ul > li > .work a");
    await expect.poll(figures).toEqual(["2 sessions", "2 turns", "2 files", "1 failed", "$3.00"]);
    expect(await attributes(page, ".digest", "data-day")).toEqual([dayOf(weekAgo)]);
    expect(await violations(ext, page)).toEqual([]);
    for (const [figure, counted] of [
      ["2 sessions", "in 2 sessions"],
      ["2 turns", "2 messages"],
      ["2 files", "2 files"],
      ["1 failed", "with 1 failed command"],
      ["$3.00", "Cost$3.00"],
    ]) {
      await press(page, figure, ".digest");
      await expect
        .poll(async () => [await texts(page, ".digest"), await text(page, "main")])
        .toEqual([[], expect.stringContaining(counted)]);
      await page.evaluate("history.back()");
    }
    await press(page, "Earlier day");
    await expect.poll(figures).toEqual(["20 sessions", "20 turns", "$0.02"]);
  });

  test(
    "usage says what last week cost, by provider and by tool, and adds a subscription's estimate as it comes",
    LONG_TEST,
    async () => {
      record(old[0], ...recent);
      await press(page, "Usage", "nav");
      await pick(page, "Range", "Last week");
      await expect.poll(() => text(page, ".tiles div:first-child")).toBe("Cost$3.00");
      await press(page, "By model");
      await expect.poll(() => texts(page, "tbody th")).toEqual(["lab/scripted", "reseller/scripted"]);
      await press(page, "By tool");
      await expect.poll(() => texts(page, "tbody tr")).toEqual(["bash2150.0%", "edit200.0%"]);
      await expect.poll(() => texts(page, ".most-expensive a")).toEqual(["Mend the cart", "Tidy"]);

      const tokens = { input: 1_000_000, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };
      const free = session(weekAgo + 2, "On a plan", "/home/dev/shop", [], {
        cost: 0,
        modelID: "claude-haiku-4-5",
        tokens,
      });
      record(free);
      await expect.poll(() => text(page, ".tiles div:first-child")).toBe("Cost, with estimates≈ $4.00");
      expect(await text(page, ".usage")).toMatch(
        /\$1\.00 is an estimate from your prices and the list prices of \d{4}-/,
      );
      expect(await violations(ext, page)).toEqual([]);
      await go(page, `#/session/${free.info.id}`);
      await expect.poll(() => text(page, ".turn > header")).toContain("≈ $1.00");
    },
  );

  test("the list starts with the latest sessions, and reads the older ones when asked", LONG_TEST, async () => {
    record(...old, ...recent);
    await until("the sessions", async () => (await ext.rows("sessions")).length === 162);
    await press(page, "Sessions", "nav");
    await expect.poll(() => text(page, "[data-listed]")).toBe("The latest 150 sessions");
    await press(page, "Select", ".session-list");
    await expect
      .poll(() => press(page, "All listed").then(() => text(page, ".session-list")))
      .toContain("162 selected");
    await press(page, "Select", ".session-list");
    await press(page, "Show older");
    await expect.poll(() => text(page, "[data-listed]")).toBe("162 sessions");
    const toEnd = () => page.$eval("nav .virtual", (list) => list.scrollTo(0, list.scrollHeight));
    await expect.poll(() => toEnd().then(() => text(page, ".session-list"))).toContain("Old 0");
  });

  test("the sessions that a filter leaves are starred, kept local and deleted at once", LONG_TEST, async () => {
    record(old[0], ...recent, session(weekAgo + 2, "On a plan", "/home/dev/shop", []));
    const having = async (field) =>
      (await ext.rows("sessions")).flatMap((row) => (row[field] ? row.info.title : [])).sort();
    const shop = ["Mend the cart", "On a plan", "Tidy"];
    await press(page, "Sessions", "nav");
    await press(page, "Filter", ".session-list");
    await pick(page, "Agent", "OpenCode 1", ".filters");
    await pick(page, "Project", "shop", ".session-list");
    await expect.poll(() => text(page, "[data-listed]")).toBe("3 sessions");
    await press(page, "Select", ".session-list");
    await press(page, "All listed");
    await press(page, "Star", ".session-list");
    await expect.poll(() => having("starred")).toEqual(shop);
    await press(page, "Keep local", ".session-list");
    await expect.poll(() => having("keepLocal")).toEqual(shop);
    expect(await violations(ext, page)).toEqual([]);
    await press(page, "Select Tidy");
    await press(page, "Delete the selected sessions");
    await press(page, "Delete", "dialog");
    await expect.poll(() => having("starred")).toEqual(["Tidy"]);
    await go(page, "#/search?q=mend");
    await expect.poll(() => text(page, "[data-searched='1']")).toBe("0 messages");
  });

  test("the index is built anew from the settings", LONG_TEST, async () => {
    record(...old.slice(0, 20), ...recent);
    const stateOf = async () => (await ext.rows("blocks")).map(({ sessionId }) => sessionId).sort();
    await expect.poll(stateOf).toHaveLength(22);
    const before = await stateOf();
    await ext.blank.evaluate(`new Promise((resolve) => {
      indexedDB.open("keptlog").onsuccess = ({ target: { result: db } }) =>
        (db.transaction("blocks", "readwrite").objectStore("blocks").clear().onsuccess = () => resolve(db.close()));
    })`);
    await press(await ext.open("options.html"), "Rebuild the index");
    await expect.poll(stateOf).toEqual(before);
  });
});
