// The settings show what is true now, and lose nothing that was typed.
import { expect, onTestFinished, test } from "vitest";
import { ownMemory } from "../own-memory.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { startModel } from "../rig/model.ts";
import { SERVICE } from "../rig/opencode-home.ts";
import { control, fill, press, text } from "../rig/page.ts";
import { startProxy } from "../rig/proxy.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

const typedIn = async (page, name) => (await control(page, name)).evaluate((field) => field.value);

inEachBrowser("the settings", (name) => {
  test("follow a memory server that starts, and keep its address and the chosen projects", async () => {
    const proxy = await startProxy((await ownMemory()).url);
    proxy.fault = () => ({ kind: "answer", status: 503 });
    const ext = await launchForTest(name, { defaults: { memory: proxy.url } });
    const page = await ext.open("options.html");
    await expect.poll(() => text(page, "#memory .notice")).toContain("503");
    proxy.fault = () => undefined;
    await expect.poll(() => text(page, "#memory")).toMatch(/Found OpenViking.*Nothing is sent until you connect/);

    await fill(page, "Memory server address", proxy.url);
    let hanging = 0;
    proxy.fault = () => (hanging++ === 0 ? { kind: "hang" } : undefined);
    await press(page, "Test", "#memory");
    await expect.poll(() => hanging).toBe(1);
    await press(page, "Connect memory server");
    await expect.poll(() => text(page, "#memory")).toContain("Connected to OpenViking");
    expect(await text(page, "#memory")).not.toContain("until you connect");
    await press(page, "Disconnect");
    await expect.poll(() => text(page, "#memory")).toContain("until you connect");
    expect(await typedIn(page, "Memory server address")).toBe(proxy.url);

    await press(page, "Send only the projects");
    await fill(page, "Projects to send", "/home/dev/shop");
    for (const _ of ["on", "off"]) {
      await press(page, "Save privacy rules");
      await expect.poll(() => text(page, "#privacy")).toContain("Saved");
      await press(page, "Send only the projects");
    }
    expect(await typedIn(page, "Projects to send")).toBe("/home/dev/shop");
  });

  test("pair once on a double click, and keep an engine that is half typed", async () => {
    const engine = await startEngine2(await startModel());
    onTestFinished(() => engine.stop());
    const proxy = await startProxy(engine.url);
    const page = await (await launchForTest(name, { defaults: { service: proxy.url } })).open("options.html");
    await fill(page, "User name", "half typed");
    await fill(page, "Pairing link", await engine.pairingLink(SERVICE));
    await (await control(page, "Pair")).click({ count: 2 });
    await expect.poll(() => text(page, "#engines")).toMatch(/Paired.*Recording from OpenCode 2/);
    expect(proxy.seen.filter(({ path }) => path.startsWith("/auth/connect"))).toHaveLength(1);
    expect(await typedIn(page, "User name")).toBe("half typed");
  });
});
