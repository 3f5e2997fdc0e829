// What `npm run zip` writes, away from the checkout.

import { execFile } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import { beforeAll, expect, test } from "vitest";
import { BROWSERS, ROOT } from "../../scripts/tools.ts";
import { ownMemory } from "../own-memory.ts";
import { startEngine } from "../rig/engine.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { packageOf, placePackage, repack } from "../rig/packages.ts";
import { attributes, press, text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { isAppend, startProxy } from "../rig/proxy.ts";
import { unzip, unzipInto } from "../rig/unzip.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

let engine;
beforeAll(async () => {
  engine = await startEngine(await startModel());
});

inEachBrowser("the package", (name) => {
  // Only in the full run: the companion's tests already install both packages.
  test("does the main job, and an update with pages open and the outbox full loses nothing", LONG_TEST, async () => {
    const folder = scratch("package");
    const memory = await ownMemory();
    const proxy = await startProxy(memory.url);
    const defaults = { engine: engine.url, memory: proxy.url };
    const ext = await launchForTest(name, {
      extension: placePackage(name, packageOf(name), folder),
      lasting: true,
      defaults,
    });
    // The update closes the extension's pages, and Firefox quits when its last tab closes.
    await ext.browser.newPage();
    const options = await ext.open("options.html");
    await press(options, "Connect memory server");
    await expect.poll(() => text(options, ".connections")).toMatch(/1\.19\.5.*0\.5\.2/);
    expect(await text(options)).not.toContain("temporary");
    const delays = { settleMs: 200, resendWaitMs: 2000, retryMs: 200, retryMaxMs: 1000 };
    await ext.commands.saveSettings({ delays });

    const sessions = [await engine.session("First"), await engine.session("Second"), await engine.session("Third")];
    const idsOf = async (session) => (await session.messages()).map(({ info }) => info.id);
    const [first] = sessions;
    await first.say(`Before the update ${EXTRACTION.empty}`);
    const tab = await ext.open(`sessions.html#/session/${first.id}`);
    await expect.poll(() => attributes(tab, "article", "data-state")).toEqual(["pending", "pending"]);
    await tab.close();
    await expect.poll(() => memory.archivedIds(`oc-${first.id}`)).toEqual(await idsOf(first));

    proxy.fault = (seen) => (isAppend(seen) ? { kind: "hang" } : undefined);
    for (const session of sessions) await session.say(`Queued ${EXTRACTION.empty}`);
    await ext.open(`sessions.html#/session/${first.id}`);
    await until("the turns", async () => (await ext.messages()).length === 8);
    await ext.commands.flush();
    await until("a full outbox", async () => {
      const rows = await ext.rows("outbox");
      return rows.length >= 3 && rows.some((row) => row.attempt);
    });
    await ext.update(placePackage(name, repack(packageOf(name), "99.0.0"), folder));
    proxy.fault = () => undefined;
    await first.say(`After the update ${EXTRACTION.empty}`);

    const page = await ext.open(`sessions.html#/session/${first.id}`);
    expect(await page.evaluate("chrome.runtime.getManifest().version")).toBe("99.0.0");
    for (const session of sessions.slice(1))
      await expect.poll(() => memory.archivedIds(`oc-${session.id}`)).toEqual(await idsOf(session));
    await press(page, "Flush now");
    await expect.poll(() => attributes(page, "article", "data-state")).toEqual(Array(6).fill("committed"));
    expect(await memory.archivedIds(`oc-${first.id}`)).toEqual(await idsOf(first));
  });
});

test("the manifests ask for what the manual explains, and no more", () => {
  const page = readFileSync("docs/reference/permissions.md", "utf8");
  for (const name of BROWSERS) {
    const manifest = JSON.parse(unzip(packageOf(name)).get("manifest.json"));
    const declared = manifest.browser_specific_settings?.gecko.data_collection_permissions.required ?? [];
    const asked = [
      ...manifest.permissions,
      ...manifest.optional_permissions,
      ...manifest.host_permissions,
      ...manifest.optional_host_permissions,
      ...declared,
    ];
    expect([asked.filter((item) => !page.includes(`\`${item}\``)), manifest.content_scripts]).toEqual([[], undefined]);
  }
});

test(
  "the sources package builds by itself, without the tests, to the bytes of the Firefox package",
  LONG_TEST,
  async () => {
    const folder = unzipInto(packageOf("sources"), scratch("sources"));
    expect(readdirSync(join(folder, "test"))).toEqual(["package.json"]);
    // The sources have the same lock file, so this checkout's `node_modules` equals a new install.
    expect(readFileSync(join(folder, "package-lock.json"), "utf8")).toBe(readFileSync("package-lock.json", "utf8"));
    symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
    // A clean environment, as a store reviewer would have.
    const env = Object.fromEntries(
      Object.entries(process.env).filter(
        ([key]) => !/^(NODE_ENV|MODE|DEV|PROD|SSR|TEST|VITEST.*|npm_config_local_prefix)$/.test(key),
      ),
    );
    await promisify(execFile)("npm", ["run", "build"], { cwd: folder, env });
    const differing = Object.entries(unzipSync(packageOf("firefox"))).filter(
      ([file, bytes]) => !file.endsWith("/") && !readFileSync(join(folder, ".output/firefox-mv3", file)).equals(bytes),
    );
    expect(differing.map(([file]) => file)).toEqual([]);
  },
);
