import fc from "fast-check";
import { expect, test } from "vitest";
import { hostPattern, parseAddress, sessionShownAt } from "../../lib/settings/address.ts";
import { LABELS } from "../../lib/settings/labels.ts";
import { defaultSettings, patchSettings } from "../../lib/settings/settings.ts";
import { badgeOf } from "../../lib/status/badge.ts";
import { diagnostics } from "../../lib/status/diagnostics.ts";
import { verdictOf } from "../../lib/status/verdict.ts";
import { readConfig } from "../../lib/store/core/meta.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { delivering, lost } from "../fakes/delivering.ts";
import { LOGIN, stepped } from "../fakes/stepped.ts";
import { webTab } from "../rig/opencode-home.ts";

test.each([
  ["localhost:4096", "http://localhost:4096"],
  ["  127.0.0.1 : 4096/ ", "http://127.0.0.1:4096"],
  ["4096", "http://127.0.0.1:4096"],
  ["HTTP://0.0.0.0:4096", "http://127.0.0.1:4096"],
  ["[::1]:4096", "http://[::1]:4096"],
  [webTab("http://127.0.0.1:4096", "ses_1"), "http://127.0.0.1:4096"],
  ["http://localhost:4096/L2hvbWUvZGV2/session/ses_1?x=1#y", "http://localhost:4096"],
  ["http://127.0.0.1:1933/studio/sessions?s=oc-ses_1", "http://127.0.0.1:1933"],
  ["https://example.com/tools/viking/api/v1/", "https://example.com/tools/viking"],
])("%s is an address", (typed, address) => {
  expect(parseAddress(typed)).toBe(address);
});

test.each([
  ["", "Enter an address"],
  ["two words", "is not an address"],
  ["localhost:99999", "is not an address"],
  ["ftp://host", "http://"],
  ["http://me:secret@host", "their own fields"],
])("%j is refused with its cause", (typed, cause) => {
  expect(() => parseAddress(typed)).toThrow(cause);
});

test("an address that was accepted stays as it is, and its host pattern has no port", () => {
  const property = fc.property(fc.webUrl({ authoritySettings: { withPort: true } }), (url) => {
    const address = parseAddress(url);
    expect(parseAddress(address)).toBe(address);
    expect(hostPattern(address)).toMatch(/^https?:\/\/[^:/]+\/\*$/);
  });
  fc.assert(property);
});

test("tabs of both web UIs and of our page are recognised, and no others", () => {
  const shown = [
    webTab("http://127.0.0.1:4096", "ses_1"),
    "http://localhost:4096/L2hvbWU/session/ses_1",
    "moz-extension://x/sessions.html#/session/ses_1/msg_2",
  ];
  expect(shown.map(sessionShownAt)).toEqual(["ses_1", "ses_1", "ses_1"]);
  expect(
    ["http://localhost:4096/L2hvbWU/session", "chrome-extension://x/sessions.html#/logs", ""].map(sessionShownAt),
  ).toEqual([undefined, undefined, undefined]);
});

test.each([
  [(commands) => commands.saveSettings({ paused: true, maskPatterns: ["("] }), "not a regular expression"],
  [(commands) => commands.saveSettings({ maskPatterns: ["a*"] }), "matches empty text"],
  [
    (commands) => commands.saveSettings({ delays: { idleMs: -1 } }),
    "“Flush an idle session after” must be a number of seconds",
  ],
  [(commands) => commands.saveSettings({ logLimit: 1.5 }), "whole number"],
  [
    (commands) => commands.saveEngines(["localhost:4096", "127.0.0.1:4096/"].map((url) => ({ url, username: "" }))),
    "twice",
  ],
  [(commands) => commands.connectMemory({ ...LOGIN, key: "a\nb" }), "ASCII"],
])("bad settings are refused, and change nothing (%#)", async (save, cause) => {
  const k = await stepped();
  const before = await readConfig(k.db);
  await expect(save(k.commands)).rejects.toThrow(cause);
  expect(await readConfig(k.db)).toEqual(before);
});

test("a wrong value of any setting is refused by its label", () => {
  const settings = defaultSettings();
  const { delays, ...plain } = settings;
  const wrong = [
    ...Object.keys(plain).map((key) => [key, { [key]: "wrong" }]),
    ...Object.keys(delays).map((key) => [key, { delays: { [key]: null } }]),
    ["engines", { engines: [{ url: "no address" }] }],
    ["peers", { peers: [{ project: "/app", name: "" }] }],
  ];
  for (const [key, patch] of wrong) expect(() => patchSettings(settings, patch)).toThrow(`“${LABELS[key]}” `);
});

test("the badge shows the pending count, and changes for a pause and for a problem", async () => {
  const k = await delivering();
  const badge = async () => badgeOf(await readOverview(k.db)).text;
  expect(await badge()).toBe("4");
  await k.commands.saveSettings({ paused: true });
  expect(await badge()).toBe("‖4");
  await k.commands.saveSettings({ paused: false });
  k.fail(() => true, lost, Infinity);
  await k.flush(k.id);
  expect(await badge()).toBe("!4");
  k.memory.intercept = undefined;
  await k.run(60_000);
  expect(await badge()).toBe("");
});

test("diagnostics hold versions, counts and codes, and nothing private", async () => {
  const k = await delivering(1, undefined, {
    settings: { maskPatterns: ["PRIVATE-\\d"], localProjects: ["/PRIVATE"] },
  });
  await k.commands.connectMemory({ url: "https://private.test", account: "PRIVATE", user: "PRIVATE", key: "PRIVATE" });
  await k.run();
  const report = diagnostics(await readOverview(k.db), { version: "1.2.3" }, [
    { time: 0, code: "provider.error", message: "PRIVATE", count: 2 },
  ]);
  expect(JSON.parse(report)).toMatchObject({
    version: "1.2.3",
    messages: { pending: 2 },
    memory: { version: "0.5.2" },
    log: [expect.stringContaining("provider.error ×2")],
  });
  expect(report).not.toMatch(/private/i);
});

test("with no project chosen, the status says that nothing is sent", async () => {
  const k = await stepped({ settings: { onlyChosen: true } });
  await k.run();
  expect(verdictOf(await readOverview(k.db))).toMatchObject({
    level: "warn",
    sentence: expect.stringMatching(/^Nothing is sent/),
  });
  await k.commands.saveSettings({ chosenProjects: ["/home/dev/app"] });
  expect(verdictOf(await readOverview(k.db)).level).toBe("ok");
});
