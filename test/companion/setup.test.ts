// `keptlog setup` and `keptlog uninstall`, as programs. test/e2e/setup.test.ts runs them with real browsers and agents.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { chromiumBrowsersOn, firefoxFoldersOn, registrationsOn } from "../../companion/install/systems.ts";
import { DEFAULT_MEMORY } from "../../lib/settings/settings.ts";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { machineIn, SOME_ID } from "../rig/companion.ts";
import { until } from "../rig/process.ts";
import { newComputer } from "./computer.ts";

const CLIENT = ".openviking/ovcli.conf";
const CLIENT_TEXT = `{\r\n    "url": "${DEFAULT_MEMORY}",\r\n    "api_key":  "ov-key-that-stays-unseen"\r\n}`;

const hostManifest = ({ home }, family) =>
  JSON.parse(readFileSync(registrationsOn(machineIn(home)).find((one) => one.family === family).manifest));

async function withPlugin(clientText = CLIENT_TEXT) {
  const computer = newComputer();
  computer.write(".claude/settings.json", '{"enabledPlugins": {"openviking-memory@openviking": true}}');
  computer.write(CLIENT, clientText);
  const before = computer.files();
  await computer.json("setup", "--yes");
  return { ...computer, before };
}

test("with no browser it installs, names the step that is left, changes nothing the second time, and is undone", async () => {
  const computer = newComputer();
  computer.write(".codex/config.toml", "");
  const before = computer.files();
  const { code, extension, agents, next } = await computer.json("setup", "--yes");
  expect([code, extension, agents.map(({ name }) => name)]).toEqual([0, computer.folders.chromeExtension, ["Codex"]]);
  expect(next[0]).toContain(`Load unpacked, and choose:\n  ${extension}`);
  const manifest = JSON.parse(readFileSync(join(extension, "manifest.json")));
  expect([manifest.permissions.includes("nativeMessaging"), manifest.key]).toEqual([true, undefined]);
  computer.write(
    join(relative(computer.home, chromiumBrowsersOn(machineIn(computer.home))[0].folder), "Local State"),
    "{}",
  );
  const installed = computer.files(true);
  expect((await computer.json("setup")).done.at(-1)).toContain("up to date");
  expect(computer.files(true)).toEqual(installed);
  expect((await computer.run("uninstall")).code).toBe(0);
  expect(Object.keys(computer.files()).filter((path) => !path.endsWith("Local State"))).toEqual(Object.keys(before));
});

test("an existing install keeps its folder, its id and the user's files, and is never replaced by an older version", async () => {
  const computer = newComputer();
  const folder = join(computer.home, "Downloads");
  cpSync("dist/chrome-mv3", folder, { recursive: true });
  const mine = ["Downloads/assets/logo.png", "Downloads/notes.txt"].map((path) => computer.write(path, "Mine"));
  const outdated = computer.write("Downloads/chunks/old-AbCd_123.js", "");
  computer.write("Downloads/background.js", "old");
  const brave = relative(
    computer.home,
    chromiumBrowsersOn(machineIn(computer.home)).find(({ name }) => name === "Brave").folder,
  );
  computer.write(`${brave}/Local State`, "{}");
  computer.write(
    `${brave}/Profile 2/Secure Preferences`,
    JSON.stringify({ extensions: { settings: { [SOME_ID]: { path: folder } } } }),
  );
  const [firefox] = firefoxFoldersOn(machineIn(computer.home));
  const addons = [{ id: "mine@example.org", defaultLocale: { name: "Keptlog" } }, { id: "other@example.org" }];
  computer.write(join(relative(computer.home, firefox), "x.default/extensions.json"), JSON.stringify({ addons }));

  const { extension, browsers, next } = await computer.json("setup");
  expect([extension, browsers, existsSync(computer.folders.chromeExtension)]).toEqual([
    folder,
    ["Brave", "Firefox"],
    false,
  ]);
  expect(next.join("\n")).toMatch(/In Brave.*press Reload/);
  for (const file of ["background.js", "manifest.json"])
    expect(readFileSync(join(folder, file)).equals(readFileSync(`dist/chrome-mv3/${file}`))).toBe(true);
  expect([...mine, outdated].map((file) => existsSync(file))).toEqual([true, true, false]);
  expect(hostManifest(computer, "chromium").allowed_origins).toContain(`chrome-extension://${SOME_ID}/`);
  expect(hostManifest(computer, "firefox").allowed_extensions).toEqual(["keptlog@keptlog.example", "mine@example.org"]);
  await computer.run("uninstall");
  expect(existsSync(join(folder, "manifest.json"))).toBe(true);

  computer.write("Downloads/manifest.json", '{"name": "Keptlog", "version": "0.10.0"}');
  const before = computer.files(true);
  expect(await computer.json("setup")).toMatchObject({ code: 2, error: expect.stringContaining("has Keptlog 0.10.0") });
  expect(computer.files(true)).toEqual(before);
});

test("it waits for the browser, asks before each change, sends no history, and its undoing keeps the backup", async () => {
  const computer = await withPlugin();
  expect(computer.read(CLIENT)).toBe(CLIENT_TEXT);
  const declining = computer.start(["setup"]);
  await until("the step", () => declining.output().includes("Waiting for the browser"));
  const k = await computer.openBrowser();
  const earlier = claudeSession();
  earlier.write(computer.home, earlier.turn("Before connecting"));
  await until("the turn", async () => (await k.db.sessions.get(earlier.id))?.counts.pending === 2);
  declining.type("n\n");
  expect((await declining.ended).output).toMatch(/Connect it\? [\s\S]*plugin still captures/);
  expect([await k.connection(), computer.read(CLIENT)]).toEqual([null, CLIENT_TEXT]);

  const agreeing = computer.start(["setup"]);
  agreeing.type("y\nyes\n");
  const { code, output } = await agreeing.ended;
  expect(output).toContain("What was said before now is not sent (messages: 2)");
  expect(output).toMatch(/plugin.autoCapture: not set → false[\s\S]*Change it\?/);
  expect([code, output.includes("ov-key"), k.secrets().memoryKey]).toEqual([0, false, "ov-key-that-stays-unseen"]);
  expect(JSON.parse(computer.read(CLIENT)).plugin).toMatchObject({ autoCapture: false, autoCommitOnCompact: false });
  expect((await k.db.sessions.get(earlier.id)).counts.pending).toBe(0);
  const settled = computer.files(true);
  expect((await computer.run("setup", "--yes")).output).not.toContain("?");
  expect(computer.files(true)).toEqual(settled);

  const { backups } = await computer.json("uninstall");
  expect(computer.files()).toEqual({
    ...computer.before,
    [Object.keys(settled).find((path) => path.includes(earlier.id))]: expect.any(String),
  });
  expect(readdirSync(backups, { recursive: true }).filter((path) => path.includes(earlier.id))).toHaveLength(1);
});

test("a file that it cannot parse is refused, and no server is guessed", async () => {
  const computer = await withPlugin('{"url": oops}');
  const k = await computer.openBrowser();
  const { code, failed } = await computer.json("setup", "--yes");
  expect([code, failed]).toEqual([1, [expect.stringMatching(/ovcli.conf: it is not valid JSON/)]]);
  expect([computer.read(CLIENT), await k.connection()]).toEqual(['{"url": oops}', null]);
});

test.each([
  ["is on another computer", "https://memory.test", async () => {}, /on another computer/],
  [
    "is not the one that is connected",
    "http://127.0.0.1:1999",
    (k) => k.commands.connectMemory(LOGIN),
    /Only its settings can change/,
  ],
  [
    "was disconnected",
    DEFAULT_MEMORY,
    (k) => k.commands.connectMemory(LOGIN).then(k.commands.disconnectMemory),
    /You have disconnected/,
  ],
  [
    "gets nothing while delivery is paused",
    DEFAULT_MEMORY,
    (k) => k.commands.connectMemory(LOGIN).then(() => k.commands.saveSettings({ paused: true })),
    /still captures/,
  ],
])(
  "with --yes, if the plugin's server %s, neither the connection nor the capture changes",
  async (_, url, prepare, advice) => {
    const computer = await withPlugin(JSON.stringify({ url }));
    const k = await computer.openBrowser();
    await prepare(k);
    const before = await k.connection();
    expect((await computer.json("setup", "--yes")).next.join("\n")).toMatch(advice);
    expect([await k.connection(), computer.read(CLIENT)]).toEqual([before, JSON.stringify({ url })]);
    expect(k.memory.requests.filter((request) => !request.url.startsWith(DEFAULT_MEMORY))).toEqual([]);
  },
);

test("a new install is not connected until the user has restored or declined the backup, which has their rules", async () => {
  const computer = await withPlugin();
  const old = await computer.openBrowser();
  const session = claudeSession();
  session.write(computer.home, session.turn("Hello"));
  await until("the turn", () => old.db.sessions.get(session.id));
  await old.commands.updateBackup();
  await old.close();

  const waiting = computer.start(["setup", "--yes"]);
  await until("the step", () => waiting.output().includes("Waiting for the browser"));
  const k = await computer.openBrowser();
  await until("the wait", () => waiting.output().includes("Waiting for that"));
  expect((await computer.run("setup", "--yes")).output).toContain("An earlier install has left a backup");
  expect(await k.connection()).toBe(null);
  await k.commands.dismiss([`backup ${(await old.db.meta.get("backup")).value.name}`]);
  expect((await waiting.ended).output).toContain(`${DEFAULT_MEMORY} is connected`);
});

test("uninstalling leaves the extension's folder while a browser has data there that no backup has", async () => {
  const computer = newComputer();
  const profile = join(computer.home, "profile");
  const { extension } = await computer.json("setup", "--profile", profile);
  computer.write(
    "profile/Default/Preferences",
    JSON.stringify({ extensions: { settings: { [SOME_ID]: { path: extension } } } }),
  );
  expect((await computer.json("uninstall")).next[0]).toContain("The extension stays");
  expect([extension, computer.folders.companion].map((folder) => existsSync(folder))).toEqual([true, false]);
});

test("it warns of what would keep the plugin capturing, and names the step for a further browser", async () => {
  const computer = await withPlugin("// Mine\n{}");
  const settings = { enabledPlugins: { "openviking-memory@openviking": true }, env: { OPENVIKING_AUTO_CAPTURE: "1" } };
  computer.write(".claude/settings.json", JSON.stringify(settings));
  const [first, second] = ["first", "second"].map((name) => join(computer.home, name));
  const installed = { [SOME_ID]: { path: computer.folders.chromeExtension } };
  computer.write("first/Default/Preferences", JSON.stringify({ extensions: { settings: installed } }));
  await computer.openBrowser();
  expect((await computer.json("setup", "--yes", "--profile", first, "--profile", second)).next).toEqual([
    expect.stringContaining(`${second} did not exist`),
    expect.stringContaining(`${second}, open chrome://extensions`),
    expect.stringContaining("has comments"),
    expect.stringMatching(/Remove OPENVIKING_AUTO_CAPTURE from .*settings.json/),
    expect.stringContaining("keptlog setup --agents"),
  ]);
});

test("an update of the companion reaches a running browser", async () => {
  const computer = await withPlugin();
  computer.write(
    relative(computer.home, join(computer.folders.companion, "keptlog-companion.mjs")),
    `${readFileSync("dist/chrome-mv3/keptlog-companion.mjs")}// old`,
  );
  const k = await computer.openBrowser();
  const { pid } = k.own();
  expect(await computer.json("setup")).toMatchObject({ code: 0, running: true });
  expect(k.own().pid).not.toBe(pid);
});
