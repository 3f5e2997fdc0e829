// A plugin that captures sessions, whatever Keptlog's rules say of them.
import { expect, test } from "vitest";
import { isProtected } from "../../lib/data/model/retention.ts";
import { explainState } from "../../lib/delivery/model/explain-state.ts";
import { MEMORY_SERVER } from "../../lib/destinations/registry.ts";
import { readDeliveryStatus } from "../../lib/store/status/overview.ts";
import { delivering } from "../fakes/delivering.ts";
import { following } from "../fakes/following.ts";

const CLINIC = "/home/dev/clinic";
let rows = 0;
const row = (role, part) => ({ id: `plugin_${++rows}`, role, parts: [part] });
const said = (role, text) => row(role, { type: "text", text });
const capture = (k, name, ...live) => k.memory.sessions.set(name, { live, archives: [] });

/** Runs the check for other writers as its job does. */
async function watch(k, ms) {
  await k.follow();
  await k.run(1000);
  for (const end = k.now() + ms; k.now() < end; ) k.wait(Math.min(await k.watchWriters(), end) - k.now());
}

test("a private session that the plugin captures is reported within two minutes, with no word of it sent, and can be removed", async () => {
  const k = await following({ settings: { localProjects: [CLINIC] } });
  await watch(k, 1000);
  const session = k.claude(CLINIC).turn("List the patients.");
  await watch(k, 30_000);
  capture(k, `cc-${session.id}`, said("user", "List the patients."));
  await watch(k, 120_000);
  expect(await k.alerts()).toMatchObject([{ kind: "exposed", remedy: { sessionId: session.id } }]);
  const [message] = await k.messages(session.id);
  expect(explainState(message, await readDeliveryStatus(k.db, session.id))).toMatch(/but another writer has sent/);
  expect(k.requested()).not.toMatch(new RegExp(`${session.id}|patients|clinic`));

  await k.withdraw("take back", session.id);
  await watch(k, 120_000);
  expect([k.memory.sessions.size, await k.alerts()]).toEqual([0, []]);
});

test("a capture is reported at once when the server can be listed again, however long ago the session was active", async () => {
  const k = await following({ settings: { localProjects: [CLINIC], delays: { auditMs: 86_400_000 } } });
  await watch(k, 1000);
  const { id } = k.claude(CLINIC).turn("List the patients.");
  capture(k, `cc-${id}`, said("user", "List the patients."));
  k.memory.intercept = () => Promise.reject(new TypeError("Failed to fetch"));
  await watch(k, 1_800_000);
  expect(await k.alerts()).toEqual([]);
  k.memory.intercept = undefined;
  await watch(k, 120_000);
  expect(await k.alerts()).toMatchObject([{ kind: "exposed" }]);
});

test.each([
  ["a subagent's", (id) => `cc-${id}__subagent-a1`],
  ["the server's importer's", (id) => `import__claude_code__${id}`],
])("so is %s copy of it, and again if it returns after a take-back", async (_, nameOf) => {
  const k = await following();
  const { id } = k.claude().turn("List the patients.");
  await k.follow();
  await k.commands.keepLocal(id, true);
  for (let round = 0; round < 2; round++) {
    capture(k, nameOf(id), said("user", "List the patients."));
    await watch(k, 120_000);
    expect(await k.alerts()).toMatchObject([{ kind: "exposed" }]);
    await k.withdraw("take back", id);
    expect([k.memory.sessions.size, await k.alerts()]).toEqual([0, []]);
  }
});

test("deleting a session on the server too removes it under every name that other writers gave it", async () => {
  const k = await following({ settings: { localProjects: [CLINIC] } });
  const { id } = k.claude(CLINIC).turn("List the patients.");
  for (const name of [`cc-${id}`, `cc-${id}__subagent-a1`, `import__claude_code__${id}`])
    capture(k, name, said("user", "List the patients."));
  await watch(k, 120_000);
  // Pruning the session would clear the alert, and with it the way to remove the session from the server.
  expect(isProtected(await k.session(id))).toBe(true);
  await k.commands.deleteSession(id, true);
  expect([k.memory.sessions.size, await k.alerts()]).toEqual([0, []]);
});

test("the empty session that a recall leaves is no cause for an alert, and nor are our own rows", async () => {
  const k = await following();
  const [recalled, delivered] = [k.claude().turn("One."), k.claude().turn("Two.")];
  await k.follow();
  await k.commands.keepLocal(recalled.id, true);
  capture(k, `cc-${recalled.id}`);
  await k.deliverAll();
  await k.commands.keepLocal(delivered.id, true);
  await watch(k, 120_000);
  expect([k.sent(delivered).length, await k.alerts()]).toEqual([2, []]);
});

test("thirty captured sessions give one alert for their agent, and one remedy", async () => {
  const k = await following();
  const sessions = Array.from({ length: 30 }, (_, i) => k.claude().turn(`Prompt ${i}.`));
  for (const [i, { id }] of sessions.entries()) capture(k, `cc-${id}`, said("user", `Prompt ${i}.`));
  await k.deliverAll();
  expect(await k.alerts()).toMatchObject([
    { kind: "mismatch", sentence: expect.stringMatching(/^Claude Code: .* 30 sessions/) },
  ]);
  await k.commands.acceptAll();
  await k.deliverAll();
  expect([sessions.map(k.sent), await k.alerts()]).toEqual([sessions.map((_, i) => [`Prompt ${i}.`, "Noted."]), []]);
});

test("a call that the plugin wrote as rows of its own is adopted once", async () => {
  const k = await following();
  const session = k.claude().ask("List it.").call("Bash", { command: "ls" }, "a.txt").answer("One file.");
  const call = { type: "tool", tool_name: "Bash", tool_id: session.lines[1].message.content[0].id };
  capture(
    k,
    `cc-${session.id}`,
    said("user", "List it."),
    said("user", "List it."),
    row("assistant", { ...call, tool_input: { command: "ls" }, tool_status: "running" }),
    row("user", { ...call, tool_output: "a.txt", tool_status: "completed" }),
    said("assistant", "One file."),
  );
  await k.deliverAll();
  await k.commands.accept(session.id);
  await k.deliverAll();
  expect([k.sent(session).length, await k.states(session.id)]).toEqual([5, Array(3).fill("committed")]);
});

test("an OpenCode session that the server's importer holds waits for the user's decision", async () => {
  const k = await delivering();
  capture(k, `import__opencode__${k.id}`, said("user", "Prompt 0"));
  await k.flush(k.id);
  expect([k.archivedIds(), (await k.reasons())[0]]).toEqual([[], expect.stringContaining("own importer")]);
});

test.each(["mcp__plugin_openviking-memory_openviking__remember", "mcp__openviking__remember"])(
  "a call of %s is reported in a private session, and only there",
  async (tool) => {
    const k = await following({ settings: { localProjects: [CLINIC] } });
    const [local] = [CLINIC, undefined].map((cwd) =>
      k.claude(cwd).ask("Keep it.").call(tool, { text: "A fact" }, "Stored").answer("Kept."),
    );
    await k.deliverAll();
    expect(await k.alerts()).toMatchObject([
      { kind: "exposed", sentence: expect.stringContaining("wrote to memory"), remedy: { sessionId: local.id } },
    ]);
  },
);

test.each(["店舗", "Склад", "-"])("the name %s, which the server cannot tell from others, is refused", async (name) => {
  const k = await following();
  await expect(k.commands.saveSettings({ peers: [{ project: CLINIC, name }] })).rejects.toThrow(/cannot be a name/);
});

test.each([
  ["https://dev.azure.com/Acme/My%20Shop/_git/Web", "dev.azure.com-acme-my-20shop-_git-web"],
  ["git@gitlab.example.org:group/sub group/app.git", "gitlab.example.org-group-sub-group-app"],
  ["ssh://git@host.example:2222/~me/app+web.git", "host.example-me-app-web"],
])("the origin %s is named %s", (origin, name) => {
  expect(MEMORY_SERVER.peerFromInput(origin)).toBe(name);
});
