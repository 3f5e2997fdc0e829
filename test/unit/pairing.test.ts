import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { parsePairingLink } from "../../lib/settings/address.ts";
import { DEFAULT_ENGINE } from "../../lib/settings/settings.ts";
import { untestedNote } from "../../lib/status/engines.ts";
import { statusSummary } from "../../lib/status/summary.ts";
import { verdictOf } from "../../lib/status/verdict.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { createFakeEngine2 } from "../fakes/engine-2.ts";
import { running } from "../fakes/running.ts";
import { SERVICE } from "../rig/opencode-home.ts";
import { until } from "../rig/process.ts";

/** `at` maps each address to the engine that answers there. A test may change it. */
async function machine(at, options = {}) {
  const route = (url, init) =>
    at[new URL(url).origin]?.fetch(url, init) ?? Promise.reject(new TypeError("Failed to fetch"));
  const k = await running({ engine: { fetch: route }, listening: false, ...options });
  const verdict = async () => verdictOf(await readOverview(k.db));
  return { ...k, verdict, sentence: async () => (await verdict()).sentence };
}

const KEPT = /^Messages are kept in this browser/;

test("a link is found in whatever is pasted around it", () => {
  const noise = fc.array(fc.constantFrom(" ", "\n", "Open a link to connect. ", "\t", "▀▄ "), { maxLength: 5 });
  const address = fc.constantFrom("http://127.0.0.1:49374", "https://box.example/opencode", "http://[::1]:80/a");
  const property = fc.property(
    noise,
    address,
    fc.stringMatching(/^[\w-]{1,30}$/),
    noise,
    (before, url, code, after) => {
      const { url: found, path } = parsePairingLink([...before, `"${url}/auth/connect/${code}" `, ...after].join(""));
      expect([found, path]).toEqual([url.replace(":80", ""), `/auth/connect/${code}`]);
    },
  );
  fc.assert(property);
  for (const wrong of ["", "secret-code", "/auth/connect/abc", `${SERVICE}/auth/connect/`])
    expect(() => parsePairingLink(wrong)).toThrow(/^That is not a pairing link. Run “opencode pair”/);
});

test("with nothing running, the advice is for both versions, and the service is noticed when it starts", async () => {
  const at = {};
  const k = await machine(at);
  await expect
    .poll(k.verdict)
    .toMatchObject({ command: "opencode pair", otherwise: { command: "opencode --port 4096" } });
  await expect.poll(() => k.logs("engine.unreachable")).toHaveLength(1);
  at[SERVICE] = createFakeEngine2();
  k.wake();
  await expect.poll(k.sentence).toContain("OpenCode 2 is running at 127.0.0.1:49374");
});

test("an unpaired service beside a recorded version 1 is a warning, until the user pairs it or turns that off", async () => {
  const service = createFakeEngine2();
  const k = await machine({ [DEFAULT_ENGINE]: createFakeEngine(), [SERVICE]: service });
  await expect.poll(k.verdict).toMatchObject({ level: "warn", command: "opencode pair" });
  for (const noticeUnpaired of [false, true]) {
    await k.commands.saveSettings({ noticeUnpaired });
    await expect.poll(async () => KEPT.test(await k.sentence())).toBe(!noticeUnpaired);
  }
  await k.commands.pair(service.pairingLink(SERVICE));
  await expect.poll(k.sentence).toMatch(KEPT);
  await expect
    .poll(async () => (await readOverview(k.db)).engines.map(({ version }) => version))
    .toEqual(["1.19.5", "2.2.5"]);
});

test("something else at the service's address is not taken for it", async () => {
  const other = { fetch: vi.fn(async () => Response.json({ error: "Who are you?" }, { status: 401 })) };
  const k = await machine({ [DEFAULT_ENGINE]: createFakeEngine(), [SERVICE]: other });
  await expect.poll(k.sentence).toMatch(KEPT);
  const asked = other.fetch.mock.calls.length;
  await until("more requests to it", () => (k.wake(), other.fetch.mock.calls.length >= asked + 4));
  expect((await readOverview(k.db)).unpaired).toEqual([]);
});

test("the version that stops is no problem while the other runs, but a second engine of one version is", async () => {
  const second = "http://127.0.0.1:4097";
  const at = { [DEFAULT_ENGINE]: createFakeEngine(), [second]: createFakeEngine(), [SERVICE]: createFakeEngine2() };
  const k = await machine(at);
  await k.commands.saveEngines(Object.entries(at).map(([url, { password }]) => ({ url, username: "", password })));
  await expect.poll(async () => (await k.db.engines.toArray()).filter(({ state }) => state === "ok")).toHaveLength(3);
  async function stop(url) {
    const engine = at[url];
    delete at[url];
    engine.cut();
    await expect.poll(async () => (await k.db.engines.get(url)).state).toBe("down");
  }
  const inTopBar = async () => statusSummary(await readOverview(k.db)).label;
  // The service may have been found, and noted as unpaired, before it was saved.
  await expect.poll(inTopBar).toBe("Recording OpenCode");
  await stop(second);
  expect(await inTopBar()).toBe("OpenCode is not running");
  expect(await k.sentence()).toBe("OpenCode is not running at 127.0.0.1:4097.");
  await stop(DEFAULT_ENGINE);
  expect(await k.sentence()).toMatch(KEPT);
  await stop(SERVICE);
  expect(await k.verdict()).toMatchObject({
    level: "warn",
    sentence: expect.stringContaining("49374"),
    command: "opencode",
  });
});

test("a version that answers with errors is a problem, though the other runs", async () => {
  const service = createFakeEngine2();
  const k = await machine({ [DEFAULT_ENGINE]: createFakeEngine(), [SERVICE]: service });
  await k.commands.pair(service.pairingLink(SERVICE));
  await expect.poll(service.listeners).toBe(1);
  service.intercept = () => Response.json({}, { status: 500 });
  service.cut();
  await expect.poll(k.sentence).toMatch(/^OpenCode at 127.0.0.1:49374 is running, but.*answered 500/);
});

test("a token is renewed well before it lapses, and a young one is left alone", async () => {
  const service = createFakeEngine2();
  const k = await machine({ [SERVICE]: service });
  await k.commands.pair(service.pairingLink(SERVICE));
  await expect.poll(k.sentence).toMatch(KEPT);
  await until(
    "several rounds of catch-up",
    () => service.requests.filter((path) => path.startsWith("/api/session?")).length > 3,
  );
  expect(service.requests).not.toContain("/api/pair");

  service.tokenDays = 20;
  const link = service.pairingLink(SERVICE);
  service.intercept = (url) => void (url.endsWith("/api/pair") && (service.tokenDays = 30));
  await k.commands.pair(link);
  await expect.poll(async () => (await k.logs("engine.paired")).at(-1).message).toContain("Renewed");
  const newest = [...service.tokens].at(-1);
  service.tokens = new Set([newest]);
  service.cut();
  await expect.poll(service.listeners).toBe(1);
  expect(JSON.stringify(await k.logs())).not.toContain(newest);
});

test.each([
  [-1, "a pairing that has lapsed"],
  [30, "no longer accepts the pairing"],
])("a token with %i days left that is refused says why", async (tokenDays, words) => {
  const service = Object.assign(createFakeEngine2(), { tokenDays });
  service.intercept = (url) => void (url.endsWith("/api/info") && service.tokens.clear());
  const k = await machine({ [SERVICE]: service });
  await k.commands.pair(service.pairingLink(SERVICE));
  await expect
    .poll(k.verdict)
    .toMatchObject({ level: "error", sentence: expect.stringContaining(words), command: "opencode pair" });
});

test("a link is not spent if its engine cannot be added", async () => {
  const service = createFakeEngine2();
  const k = await machine({ [SERVICE]: service });
  await k.commands.saveEngines(Array.from({ length: 20 }, (_, i) => ({ url: `127.0.0.1:${5000 + i}`, username: "" })));
  const link = service.pairingLink(SERVICE);
  await expect(k.commands.pair(link)).rejects.toThrow("at most 20");
  await k.commands.saveEngines([]);
  await k.commands.pair(link);
  await expect.poll(service.listeners).toBe(1);
});

test("an engine newer than the tested one is recorded, with a note", async () => {
  const service = Object.assign(createFakeEngine2(), { version: "2.10.0" });
  const k = await machine({ [SERVICE]: service });
  await k.commands.pair(service.pairingLink(SERVICE));
  await expect
    .poll(() => k.logs("engine.untested"))
    .toMatchObject([{ message: expect.stringContaining("2.10.0 is newer than 2.2.5") }]);
  expect(await k.sentence()).toMatch(KEPT);
  for (const version of ["2.2.5", "2.1.19", "local"])
    expect(untestedNote({ format: "opencode-2", version })).toBeUndefined();
});

test("heartbeats that are only comments keep a stream open, and one failed check does not flicker", async () => {
  const service = createFakeEngine2();
  const k = await machine({ [SERVICE]: service }, { delays: { silenceMs: 3000 } });
  await k.commands.pair(service.pairingLink(SERVICE));
  await expect.poll(k.sentence).toMatch(KEPT);
  const heardAt = async () => (await k.db.engines.get(SERVICE))?.heardAt;
  await expect.poll(heardAt).toBeDefined();
  const before = await heardAt();
  await until("the clock to move", () => Date.now() > before);
  service.write(": heartbeat\n\n");
  await expect.poll(heardAt).toBeGreaterThan(before);

  let failures = 1;
  service.intercept = (url) =>
    url.endsWith("/api/info") && failures-- > 0 ? Response.json({}, { status: 503 }) : undefined;
  service.cut();
  await expect.poll(service.listeners).toBe(1);
  expect([failures < 0, await k.logs("engine.connected")]).toMatchObject([true, [{ count: 1 }]]);
});
