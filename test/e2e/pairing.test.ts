// A new user of OpenCode 2, from the first popup to a committed conversation.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { LOGIN } from "../fakes/stepped.ts";
import { ownMemory } from "../own-memory.ts";
import { violations } from "../rig/appearance.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { streamIsLive } from "../rig/live-stream.ts";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { SERVICE, webTab } from "../rig/opencode-home.ts";
import { attributes, fill, press, text } from "../rig/page.ts";
import { startProxy } from "../rig/proxy.ts";
import { BOTH_BROWSERS, LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

inEachBrowser("OpenCode 2 with no set-up", (name) => {
  let memory;
  let engine;
  let proxy;
  let ext;
  let popup;
  let options;
  beforeEach(async () => {
    memory = await ownMemory();
    engine = await startEngine2(await startModel());
    onTestFinished(() => engine.stop());
    proxy = await startProxy(engine.url);
    ext = await launchForTest(name, { defaults: { service: proxy.url, memory: memory.url } });
    popup = await ext.open("popup.html");
    options = await ext.open("options.html");
  });

  const verdict = () => text(popup, ".verdict");
  const token = () =>
    ext.blank.evaluate(`chrome.storage.local.get().then(({ secrets }) => secrets.passwords["${SERVICE}"])`);
  async function pair(link) {
    await fill(options, "Pairing link", link);
    await press(options, "Pair");
  }

  test("the popup says how to pair, a bad link says what is wrong, and the cookie of the web UI signs nothing in", async () => {
    const opened = await engine.pairingLink(SERVICE);
    await (await ext.visit(opened)).close();
    await expect.poll(verdict).toMatch(/OpenCode 2 is running at 127.0.0.1:49374.*Pairing link.*opencode pair/);
    for (const [link, words] of [
      [opened, "has been used, has expired or is mistyped"],
      [SERVICE, "not a pairing link"],
      ["127.0.0.1:4096/auth/connect/abc", "Nothing answers at http://127.0.0.1:4096"],
    ]) {
      await pair(link);
      await expect.poll(() => text(options, "#engines [role=alert]")).toContain(words);
    }
    expect(await violations(ext, options)).toEqual([]);
    expect(await verdict()).toContain("not recorded until you pair it");
  });

  test(
    "once paired, an answer streams as pending, and is committed when the engine's tab closes",
    BOTH_BROWSERS,
    async () => {
      await pair((await engine.cli("pair")).replace(engine.url, SERVICE).replace(/\s+/g, " "));
      await expect.poll(() => text(options, "#engines")).toContain("Recording from OpenCode 2.2.5");
      await press(options, "Connect memory server");
      await streamIsLive(engine, proxy);
      const session = await engine.session("Fix login retry");
      const webUi = await ext.visit(webTab(engine.url, session.id));
      const page = await ext.open(`sessions.html#/session/${session.id}`);
      let finish;
      const resume = new Promise((resolve) => (finish = resolve));
      const [asked, answered] = [`Why does login spin? ${EXTRACTION.empty}`, "The retry loop never backs off."];
      const turn = session.say(asked, { text: answered, holdAfter: 4, resume });
      await expect.poll(() => text(page, "article[data-state=pending]")).toContain("The retry loop never");
      expect(await text(page)).not.toContain("backs off");
      finish();
      await turn;
      await page.evaluate("location.hash = '#/'");
      await expect.poll(() => text(popup, "[data-totals]")).toMatch(/^2 pending/);
      await webUi.close();

      const ids = (await session.said()).map(({ id }) => id);
      await expect
        .poll(() => memory.archived(`oc-${session.id}`))
        .toMatchObject([
          { role: "user", parts: [{ text: asked }], turn_id: ids[0] },
          { role: "assistant", parts: [{ text: answered }], turn_id: ids[0] },
        ]);
      await press(page, "Fix login retry");
      await expect.poll(() => attributes(page, "article[data-state=committed]", "data-message-id")).toEqual(ids);
      expect(await attributes(page, "article", "data-message-id")).toEqual(ids);

      // No alert is raised for the absent OpenCode 1, the engine was only read, and only storage.local has the token.
      await expect.poll(verdict).toMatch(/^Recording, with 2 messages/);
      expect(await text(popup, "[data-connection=engine]")).toContain("2.2.5");
      expect((await ext.rows("logs")).filter(({ level }) => level === "warn" || level === "error")).toEqual([]);
      const posted = proxy.seen.filter(({ method }) => method !== "GET").map(({ path }) => path.split("?")[0]);
      expect(new Set(posted)).toEqual(new Set(["/api/rpc/openviking.controls/recall"]));
      const [, signature] = (await token()).split(".");
      for (const table of ["meta", "logs", "engines"])
        expect(JSON.stringify(await ext.rows(table))).not.toContain(signature);
    },
  );

  test(
    "a restart heals by itself, a new password asks for a new pairing, and the password works too",
    LONG_TEST,
    async () => {
      const titles = async () => (await ext.rows("sessions")).map(({ about }) => about?.title);
      await ext.commands.saveSettings({ delays: { retryMs: 200, retryMaxMs: 500 } });
      await ext.commands.pair(await engine.pairingLink(SERVICE));
      await ext.commands.connectMemory(LOGIN);
      await expect.poll(verdict).toMatch(/^Recording/);
      await engine.stop();
      await expect
        .poll(verdict)
        .toContain("OpenCode is not running at 127.0.0.1:49374. Start OpenCode, which starts its service");
      await engine.start();
      await engine.session("After the restart");
      await expect.poll(titles).toContain("After the restart");

      await engine.stop();
      const file = join(engine.home, ".config/opencode/service.json");
      writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), password: "changed-password" }));
      await engine.start();
      await expect.poll(verdict).toMatch(/no longer accepts the pairing.*opencode pair/);
      await fill(options, "Password", "changed-password", "[aria-label='OpenCode 2']");
      await press(options, "Save addresses");
      await expect.poll(verdict).toMatch(/^Recording/);
      await pair(await engine.pairingLink(SERVICE));
      await expect.poll(token).toMatch(/^\d+\./);
      await engine.session("Paired again");
      await expect.poll(titles).toContain("Paired again");
    },
  );
});
