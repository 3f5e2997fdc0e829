import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, test } from "vitest";
import { BROWSERS } from "../../scripts/tools.ts";
import { launchBare } from "../rig/bare-browser.ts";
import { startEngine } from "../rig/engine.ts";
import { startModel } from "../rig/model.ts";
import { until } from "../rig/process.ts";
import { isStream, startProxy } from "../rig/proxy.ts";
import { LONG_TEST } from "../tags.ts";

let engine;
beforeAll(async () => {
  engine = await startEngine(await startModel());
});

test.concurrent.for(BROWSERS)(
  "%s, with no debugger, still has its one stream open after 70 quiet seconds",
  LONG_TEST,
  async (name, { expect }) => {
    const proxy = await startProxy(engine.url);
    await launchBare(name, { defaults: { engine: proxy.url } });
    await until("the stream", () => proxy.seen.some(isStream), 90_000);
    await sleep(70_000);
    expect(proxy.seen.filter(isStream).map((stream) => stream.closedAt)).toEqual([undefined]);
  },
);

test.concurrent.for(BROWSERS)(
  "%s, with no engine, sleeps until its alarm, and then connects by itself",
  LONG_TEST,
  async (name, { expect }) => {
    const proxy = await startProxy(engine.url);
    proxy.fault = () => ({ kind: "lose-request" });
    await launchBare(name, { defaults: { engine: proxy.url } });
    // While the background is awake, it retries at least every 8 s.
    await until("it to sleep", () => Date.now() - proxy.seen.at(-1)?.at > 14_000, 150_000);
    proxy.fault = () => undefined;
    await expect.poll(() => proxy.seen.some(isStream)).toBe(true);
  },
);
