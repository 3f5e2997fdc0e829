// An update from the release that wrote format 6, on a profile which that release itself has filled.

import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { connected, totals } from "../bench/seed.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { ownMemory } from "../own-memory.ts";
import { violations } from "../rig/appearance.ts";
import { startEngine } from "../rig/engine.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { packageOf, placePackage, releasedPackageOf, repack } from "../rig/packages.ts";
import { attributes, choose, press, text, texts } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";
import { killWhenStalled, stallingScript } from "../rig/stall.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const FILES = ["background-copy", "codex-attachment", "codex-no-events"]
  .map((name) => `test/fixtures/cases/${name}`)
  .flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`));

/** The tables have been upgraded, and the first sessions have been classified again. */
const STALL = stallingScript('row.key === "config" && row.value.reclassifiedTo');

async function importFiles(ext) {
  const page = await ext.open("sessions.html#/import");
  await choose(page, FILES);
  await expect.poll(() => text(page)).toContain("4 files imported");
}

inEachBrowser("from format 6", (name) => {
  test("an update that is killed halfway keeps every receipt, appends only its queue, and offers to take back what was sent wrongly", {
    ...LONG_TEST,
    timeout: 300_000,
  }, async () => {
    const [folder, memory, engine] = [scratch("package"), await ownMemory(), await startEngine(await startModel())];
    const proxy = await startProxy(memory.url);
    const extension = placePackage(name, releasedPackageOf(6, name), folder);
    const launching = {
      profile: scratch("profile"),
      lasting: true,
      defaults: { engine: engine.url, memory: proxy.url },
    };
    let ext = await launchForTest(name, { ...launching, extension });
    // The update closes the extension's pages, and Firefox quits when its last tab closes.
    await ext.browser.newPage();
    await ext.commands.connectMemory(LOGIN);
    await ext.commands.saveSettings({ delays: { settleMs: 200, resendWaitMs: 2000, retryMs: 200, retryMaxMs: 1000 } });
    await importFiles(ext);
    for (const { id } of await ext.rows("sessions")) await ext.commands.choose(id, "send");
    await connected(ext);
    const session = await engine.session("Across the update");
    await session.say(`Committed ${EXTRACTION.empty}`);
    await until("its turn", async () => (await ext.messages()).length === 11);
    await ext.commands.flush();
    await expect.poll(() => totals(ext)).toMatchObject({ committed: 11 });
    proxy.fault = (seen) => (isAppend(seen) ? { kind: "hang" } : undefined);
    await session.say(`Queued ${EXTRACTION.empty}`);
    await expect.poll(() => totals(ext)).toMatchObject({ pending: 2 });
    await ext.commands.flush();
    await until("an attempt", async () => (await ext.rows("outbox"))[0]?.attempt);

    await ext.update(placePackage(name, repack(packageOf(name), "0.2.1", STALL), folder));
    await killWhenStalled(ext);
    const before = proxy.seen.length;
    proxy.fault = () => undefined;
    ext = await launchForTest(name, {
      ...launching,
      reload: true,
      extension: placePackage(name, packageOf(name), folder),
    });
    const page = await ext.open(`sessions.html#/session/${session.id}`);
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(Array(4).fill("committed"));
    await importFiles(ext);
    const popup = await ext.open("popup.html");
    await expect.poll(() => text(popup, "[data-need=sent-wrongly]")).toContain("holds 2 sessions");
    const options = await ext.open("options.html#privacy");
    await expect
      .poll(async () => (await texts(options, "[aria-label='Sessions that were sent wrongly'] li")).sort())
      .toEqual([
        expect.stringMatching(/^Now the south rows.*a copy/),
        expect.stringMatching(/^What blight is this.*a program wrote/),
      ]);
    expect(await violations(ext, options)).toEqual([]);
    const writes = proxy.seen.slice(before).filter((seen) => isAppend(seen) || seen.method === "DELETE");
    expect(writes.filter(({ path }) => !path.includes(session.id))).toEqual([]);
    expect(await memory.archivedIds(`oc-${session.id}`)).toEqual((await session.messages()).map(({ info }) => info.id));

    await press(options, "Take back 2 sessions…");
    await press(options, "Take them back");
    await expect.poll(() => attributes(popup, "[data-verdict]", "data-verdict"), { timeout: 120_000 }).toEqual(["ok"]);
    const { result: listed } = await memory.api("GET", "/sessions");
    expect(listed).toHaveLength(3);
  });
});
