// An update from the release that wrote format 1, on a profile which that release itself has filled.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { connected, totals } from "../bench/seed.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { conversation } from "../fakes/transcripts.ts";
import { ownMemory } from "../own-memory.ts";
import { startEngine } from "../rig/engine.ts";
import { EXTRACTION, remember, startModel } from "../rig/model.ts";
import { packageOf, placePackage, releasedPackageOf, repack } from "../rig/packages.ts";
import { attributes, choose, press, text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";
import { killWhenStalled, stallingScript } from "../rig/stall.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

/** More than two batches of the upgrade. */
const OLDER_MESSAGES = 1200;
let engine;
beforeAll(async () => {
  engine = await startEngine(await startModel());
});

const STALL = stallingScript('row.key === "upgrade" && row.value.moved > 500');

const idsOf = async (session) => (await session.messages()).map(({ info }) => info.id);

inEachBrowser("from format 1", (name) => {
  test("an update that is killed halfway keeps every message, delivers the queue, and sends nothing again", {
    ...LONG_TEST,
    timeout: 300_000,
  }, async () => {
    const [folder, profile] = [scratch("package"), scratch("profile")];
    const memory = await ownMemory();
    const proxy = await startProxy(memory.url);
    const options = { profile, lasting: true, defaults: { engine: engine.url, memory: proxy.url } };
    const old = await launchForTest(name, {
      ...options,
      extension: placePackage(name, releasedPackageOf(1, name), folder),
    });
    // The update closes the extension's pages, and Firefox quits when its last tab closes.
    await old.browser.newPage();
    await old.commands.connectMemory(LOGIN);
    await old.commands.saveSettings({
      maskPatterns: ["ACME-\\d+"],
      delays: { settleMs: 200, resendWaitMs: 2000, retryMs: 200, retryMaxMs: 1000 },
    });
    const older = conversation(Date.UTC(2026, 0, 1), OLDER_MESSAGES / 2);
    const file = join(scratch("export"), "older.json");
    writeFileSync(file, JSON.stringify(older));
    const importing = await old.open("sessions.html#/import");
    await choose(importing, [file]);
    await expect.poll(() => text(importing)).toContain("1 file imported");
    await connected(old);

    const [delivered, queued] = [await engine.session("Delivered"), await engine.session("Queued")];
    await delivered.say(`Committed before the update ${remember("release", "Taught before the update")}`);
    await expect.poll(() => totals(old)).toMatchObject({ pending: 2 });
    await old.commands.flush();
    await expect.poll(() => totals(old)).toMatchObject({ committed: 2 });
    await until("its extraction", async () => (await old.rows("commits"))[0].extraction.state === "done");
    proxy.fault = (seen) => (isAppend(seen) ? { kind: "hang" } : undefined);
    for (const session of [delivered, queued]) await session.say(`Queued ACME-1 ${EXTRACTION.empty}`);
    await expect.poll(() => totals(old)).toMatchObject({ pending: 4 });
    await old.commands.flush();
    await until("a full outbox", async () => (await old.rows("outbox")).filter((row) => row.attempt).length === 2);

    await old.update(placePackage(name, repack(packageOf(name), "0.1.1", STALL), folder));
    await killWhenStalled(old);

    proxy.fault = () => undefined;
    const sentBefore = proxy.seen.length;
    const ext = await launchForTest(name, {
      ...options,
      reload: true,
      extension: placePackage(name, packageOf(name), folder),
    });
    const page = await ext.open(`sessions.html#/session/${delivered.id}`);
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(Array(4).fill("committed"));
    await expect.poll(() => text(page, "article")).toContain("This turn taughtTaught before the update");
    for (const session of [delivered, queued])
      await expect.poll(() => memory.archivedIds(`oc-${session.id}`)).toEqual(await idsOf(session));
    const sent = proxy.seen
      .slice(sentBefore)
      .filter(isAppend)
      .map(({ body }) => body)
      .join();
    expect([sent.includes("Committed before"), sent.includes("Queued <masked>")]).toEqual([false, true]);

    const bodies = (await ext.bodies())
      .filter(({ sessionId }) => sessionId === older.info.id)
      .sort((a, b) => (a.messageId < b.messageId ? -1 : 1));
    expect(bodies.map(({ info, parts }) => ({ info, parts: parts.map(({ data }) => data) }))).toEqual(older.messages);
    expect(await ext.rows("format1Bodies")).toEqual([]);
    const usage = await ext.open("sessions.html#/usage?q=before:2026-02-01");
    await expect.poll(() => text(usage, ".tiles")).toContain("Cost$0.60");
    await usage.evaluate("location.hash = '#/search?q=\"answer 599\"'");
    await expect.poll(() => text(usage, "[data-searched='1']")).toBe("1 message");

    await delivered.say(`After the update ${EXTRACTION.empty}`);
    await expect.poll(() => attributes(page, "article", "data-state")).toHaveLength(6);
    await press(page, "Flush now");
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(Array(6).fill("committed"));
    expect(await memory.archivedIds(`oc-${delivered.id}`)).toEqual(await idsOf(delivered));
  });
});

test(
  "when Chromium shows the new pages over the old background, Keptlog restarts itself before it changes the database",
  LONG_TEST,
  async () => {
    const [folder, profile] = [scratch("package"), scratch("profile")];
    const memory = await ownMemory();
    const options = { profile, defaults: { engine: engine.url, memory: memory.url } };
    const old = await launchForTest("chromium", {
      ...options,
      extension: placePackage("chromium", releasedPackageOf(1, "chromium"), folder),
    });
    await old.commands.connectMemory(LOGIN);
    await connected(old);
    const session = await engine.session("Across the update");
    await session.say(`Before ${EXTRACTION.empty}`);
    await expect.poll(() => totals(old)).toMatchObject({ pending: 2 });
    // A reload needs developer mode, which every user of an unpacked extension has on.
    const extensions = await old.visit("chrome://extensions");
    await extensions.evaluate("chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })");
    await old.close();

    const ext = await launchForTest("chromium", {
      ...options,
      extension: placePackage("chromium", packageOf("chromium"), folder),
    });
    await ext.browser.newPage();
    const first = await ext.open("sessions.html#/usage");
    await expect.poll(() => text(first, "main")).toMatch(/^Keptlog has been updated.*about to restart/s);
    const versions = new Set();
    await until("the restart", async () => {
      const databases = await first.evaluate("indexedDB.databases()").catch(() => []);
      for (const { version } of databases) versions.add(version);
      return first.isClosed();
    });
    expect([...versions]).toEqual([10]);

    const page = await ext.open(`sessions.html#/session/${session.id}`);
    await session.say(`After ${EXTRACTION.empty}`);
    await expect.poll(() => attributes(page, "article", "data-state")).toHaveLength(4);
    await press(page, "Flush now");
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(Array(4).fill("committed"));
    expect(await memory.archivedIds(`oc-${session.id}`)).toEqual(await idsOf(session));
  },
);
