// `keptlog status`, and what the socket behind it refuses.
import { once } from "node:events";
import { connect } from "node:net";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { LOGIN } from "../fakes/stepped.ts";
import { until } from "../rig/process.ts";
import { newComputer } from "./computer.ts";

async function setUp(name) {
  const computer = newComputer(name);
  computer.write(".claude/settings.json", "{}");
  await computer.json("setup");
  return computer;
}

test("it says at once that Keptlog is not set up, or that the browser is closed, even if that was killed", async () => {
  expect(await newComputer().run("status")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("keptlog setup"),
  });
  const computer = await setUp(`a home whose path is too long for a socket's name ${"x".repeat(40)}`);
  const k = await computer.openBrowser();
  expect((await computer.json("status")).running).toBe(true);
  const { pid } = k.own();
  k.companion.isOn = false;
  process.kill(pid, "SIGKILL");
  await once(k.companion.child, "close");
  expect(await computer.json("status")).toMatchObject({
    code: 2,
    running: false,
    sentence: expect.stringContaining("browser is closed"),
  });
});

test("it gives the verdict, what is pending and each remedy, and exits with 0 only when all is well", async () => {
  const computer = await setUp();
  const k = await computer.openBrowser();
  const session = claudeSession();
  session.write(computer.home, session.turn("Hello"));
  await until("the turn", async () => (await k.db.sessions.get(session.id))?.counts.pending === 2);
  await k.commands.saveSettings({ paused: true });
  const { code, stdout } = await computer.run("status");
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^! Delivery is paused.*\n +Open: .*sessions.html#\/\n.*once you connect a server.\n +Open: .*options.html#memory/,
  );
  expect(stdout).toMatch(/Recording +Claude Code\nMessages +2 pending, 0 committed/);
  await k.commands.saveSettings({ paused: false });
  await k.commands.connectMemory(LOGIN);
  await k.commands.flush();
  await expect
    .poll(() => computer.json("status"))
    .toMatchObject({ code: 0, verdict: "ok", problems: [], messages: { pending: 0, committed: 2 } });
});

test("of several browsers it picks the one that delivers, says which, and takes another by name", async () => {
  const computer = await setUp();
  await computer.openBrowser({ browser: "Brave" });
  await (await computer.openBrowser({ browser: "Firefox" })).commands.connectMemory(LOGIN);
  expect((await computer.run("status")).stdout).toMatch(/in Firefox. It also runs in Brave/);
  expect((await computer.json("status", "--browser", "brave")).browser).toBe("Brave");
  await computer.openBrowser({ browser: "Brave" });
  await expect.poll(async () => new Set((await computer.json("status")).otherBrowsers).size).toBe(2);
  for (const name of (await computer.json("status")).otherBrowsers)
    expect((await computer.json("status", "--browser", name)).browser).toBe(name);
});

test("an unknown command or option is refused with its name", async () => {
  const computer = newComputer();
  expect(await computer.run("stats")).toMatchObject({ code: 2, output: expect.stringContaining("“stats”") });
  expect(await computer.run("setup", "--force")).toMatchObject({ code: 2, output: expect.stringContaining("--force") });
  expect(computer.files()).toEqual({});
});

test("the socket refuses all but its short list, gives out no key, and goes on working", async () => {
  const computer = await setUp("h");
  const k = await computer.openBrowser();
  await k.commands.connectMemory({ ...LOGIN, key: "the-stored-key-0123456789" });
  const [{ address, token }, before] = [k.own(), await k.connection()];
  async function send(line) {
    const socket = connect({ path: resolve(computer.folders.running, address) });
    socket.write(`${line}\n`);
    return JSON.parse(await text(socket));
  }
  const ask = (name, ...args) => send(JSON.stringify({ token, request: { ask: name, args } }));
  const refusals = await Promise.all([
    send("not JSON"),
    send("x".repeat(70_000)),
    send(JSON.stringify({ request: { ask: "status", args: [] } })),
    ask("saveSettings", { localProjects: [] }),
    ask("storedSecrets"),
    ask("constructor"),
    ask("checkServer", LOGIN),
    ask("connectServer", { ...LOGIN, key: "" }, "all"),
    ask("pair", "http://engine.test/auth/connect/code"),
  ]);
  expect(refusals.map(({ error }) => error?.match(/not JSON|at most|token|not know|another computer/)?.[0])).toEqual([
    ...["not JSON", "at most", "token"],
    ...Array(5).fill("not know"),
    "another computer",
  ]);
  expect(
    (await send(`{"token": "${token}", "request": ${"[".repeat(20_000)}${"]".repeat(20_000)}}`)).error,
  ).toBeDefined();
  const others = await Promise.all([ask("connectServer", { ...LOGIN, user: "other", key: "other" }), ask("status")]);
  expect(JSON.stringify(others)).not.toContain("stored-key");
  expect([await k.connection(), k.secrets().memoryKey]).toEqual([before, "the-stored-key-0123456789"]);
  const flood = await Promise.all(Array.from({ length: 100 }, () => ask("status")));
  expect(flood.filter(({ error }) => error && !error.includes("busy"))).toEqual([]);
  expect((await computer.json("status")).running).toBe(true);
});
