import { beforeEach, expect, test } from "vitest";
import { createFakeEngine } from "../fakes/engine.ts";
import { event } from "../fakes/transcripts.ts";
import { catchOutput, violations } from "../rig/appearance.ts";
import { attributes, drawn, pick, press, text, texts } from "../rig/page.ts";
import { until } from "../rig/process.ts";
import { seedLog } from "../rig/seed-log.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

inEachBrowser("a log of 3,000 rows", (name) => {
  let noisy;
  let ext;
  beforeEach(async () => {
    noisy = createFakeEngine();
    ext = await launchForTest(name, { defaults: { engine: await noisy.serve() } });
    await until("the stream", noisy.listeners);
    await seedLog(ext, 3000);
  });

  test("a long log is virtual, follows live, and holds still when paused or scrolled", async () => {
    const popup = await ext.open("popup.html");
    await expect.poll(() => text(popup, "[data-log-count]")).toMatch(/of 3,0\d\d$/);
    expect((await texts(popup, "[data-log-code]")).length).toBeLessThan(60);
    const top = async () => (await texts(popup, "[data-log-code]"))[0];
    const say = (message) => noisy.emit(event("session.error", { error: { data: { message } } }));

    for (const _ of [1, 2, 3]) say("<b>Live</b>");
    await expect.poll(top).toContain("<b>Live</b>×3");
    async function pause() {
      await press(popup, "Pause");
      await expect.poll(() => attributes(popup, "[aria-label=Pause]", "aria-pressed")).toEqual(["true"]);
    }
    async function scroll() {
      const first = await top();
      await popup.evaluate("document.querySelector('.virtual').scrollTop = 5000");
      await expect.poll(top).not.toBe(first);
    }
    for (const [i, hold] of [pause, scroll].entries()) {
      await hold();
      await drawn(popup);
      const before = await texts(popup, "[data-log-code]");
      say(`Held ${i}`);
      await expect.poll(() => text(popup, ".newer")).toContain("1 new row");
      expect(await texts(popup, "[data-log-code]")).toEqual(before);
      await press(popup, "1 new row");
      await expect.poll(top).toContain(`Held ${i}`);
    }
    await pick(popup, "Time range", "15 min", ".controls");
    await expect.poll(() => text(popup, "[data-log-count]")).toMatch(/^[89]\d of/);
  });

  test(
    "the full-size log keeps its filter in its address, zooms by its histogram, exports and clears",
    LONG_TEST,
    async () => {
      const page = await ext.open("sessions.html#/logs?q=code%3Atool.failed");
      const count = async () =>
        Number((await text(page, "[data-log-count]")).match(/^[\d,]+(?= of 3,0\d\d$)/)?.[0].replace(",", ""));
      await expect.poll(count).toBe(600);
      expect(await violations(ext, page)).toEqual([]);
      await (await page.$$(".histogram button"))[3].click();
      await expect.poll(count).toBe(18);
      await expect.poll(() => page.evaluate("location.hash")).toMatch(/^#\/logs\?q=code%3Atool.failed&range=\d+-\d+$/);

      const output = await catchOutput(page);
      await press(page, "Export what is shown");
      const file = await output();
      expect(file.name).toMatch(/^keptlog-log-[\d-]+\.jsonl$/);
      expect(
        String(file.bytes)
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line).code),
      ).toEqual(Array(18).fill("tool.failed"));
      await page.evaluate("history.back()");
      await expect.poll(count).toBe(600);

      await press(page, "Clear the log");
      await press(page, "Cancel");
      expect(await count()).toBe(600);
      await press(page, "Clear the log");
      await press(page, "Clear");
      await expect.poll(() => text(page, ".logs")).toContain("The log is empty");
      expect(await ext.rows("logs")).toEqual([]);
    },
  );
});
