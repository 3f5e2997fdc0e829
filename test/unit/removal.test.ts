// What is left on the server after a take-back or a replacement, and what stays as the user left it.
import { expect, test } from "vitest";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { hash64 } from "../../lib/transcript/hash.ts";
import { learning } from "../fakes/learning.ts";
import { refusal } from "../fakes/memory.ts";
import { toolPart } from "../fakes/transcripts.ts";
import { EXTRACTION, remember } from "../rig/model.ts";

const SECRET = "hunter2hunter2";
const MASKING = { maskPatterns: ["hunter\\w+"] };
const leftOf = async (k) => (await k.session(k.id)).removalCheck.result.left;
const kindsOf = async (k) => activeAlerts(await readOverview(k.db)).map(({ kind }) => kind);
const held = (k) => JSON.stringify([...k.memory.sessions.values()]);
const isDelete = ({ method, path }) => method === "DELETE" && path.includes("/sessions/");
const teaching = (topic, text) => (turn) => [turn ? EXTRACTION.empty : remember(topic, text), "Yes"];

test("a replacement with nothing ticked names the files that still quote the secret, until they are gone", async () => {
  const k = await learning(teaching("login", `Logs in with ${SECRET}`));
  await k.commands.saveSettings(MASKING);
  await k.withdraw("replace");
  expect([await leftOf(k), await kindsOf(k)]).toMatchObject([
    [{ kind: "secret", where: `The file ${k.name}/history/archive_001/memory_diff.json` }],
    ["secret-left"],
  ]);
  await k.withdraw("replace");
  expect([await leftOf(k), await kindsOf(k)]).toEqual([[], []]);
});

test.each([
  [
    "the end of a 40 kB output",
    SECRET,
    MASKING,
    [EXTRACTION.empty, toolPart("bash", {}, `${"line\n".repeat(8000)}${SECRET}`)],
  ],
  [
    "a PIN with a pattern of its own",
    "PIN 4711",
    { maskPatterns: ["(?<=PIN )\\d{4}"] },
    [`My PIN 4711 ${EXTRACTION.empty}`, "Yes"],
  ],
])("a secret is found in %s, and replaced", async (_, secret, rules, turn) => {
  const k = await learning(() => turn);
  await k.commands.saveSettings(rules);
  expect([held(k).includes(secret), (await k.review("replace")).secrets.count]).toEqual([true, 1]);
  await k.withdraw("replace");
  expect([held(k).includes(secret), k.archivedIds(), await leftOf(k)]).toEqual([false, k.ids, []]);
});

test("a secret that stays in a subagent's session is reported", async () => {
  const k = await learning(undefined, { settings: { sendSubagents: true } });
  const subagent = await k.deliver(`Use ${SECRET} ${EXTRACTION.empty}`, { parentID: k.id });
  await k.commands.saveSettings(MASKING);
  await k.withdraw("replace");
  expect(await leftOf(k)).toMatchObject([{ kind: "secret", sessionId: subagent }]);
  await k.withdraw("replace", subagent);
  await k.commands.checkRemoval(k.id);
  await k.run();
  expect([held(k).includes(SECRET), await leftOf(k)]).toEqual([false, []]);
});

test("an undo, or putting a memory back, is refused if its text holds what is now masked", async () => {
  const k = await learning(teaching("login", `Logs in with ${SECRET}`));
  await k.teach("backup", `Backs up with ${SECRET}`);
  await k.correct("login", "Logs in");
  await k.forget("backup");
  await k.commands.saveSettings(MASKING);
  k.memory.requests.length = 0;
  await expect(
    k.commands.undoMemoryChange(k.uriOf("login"), hash64("Logs in"), `Logs in with ${SECRET}`),
  ).rejects.toThrow(/privacy rules/);
  await expect(k.commands.putBackMemory(k.uriOf("backup"))).rejects.toThrow(/privacy rules/);
  expect(JSON.stringify(k.memory.requests)).not.toContain(SECRET);
});

const SEND_AGAIN = {
  replacement: (k) => k.withdraw("replace"),
  async repair(k) {
    k.memory.sessions.clear();
    await k.commands.repair(k.id);
    await k.run(20_000);
  },
};

test.each(Object.keys(SEND_AGAIN))("a correction, and forgetting, stand through a %s", async (how) => {
  const k = await learning((turn) => [turn ? remember("editor", "Uses vi") : remember("runner", "Uses jest"), "Yes"]);
  await k.correct("runner", "Uses vitest");
  await k.forget("editor");
  await SEND_AGAIN[how](k);
  expect([k.archivedIds(), k.onServer("runner"), k.onServer("editor"), await kindsOf(k)]).toEqual([
    k.ids,
    "Uses vitest",
    undefined,
    [],
  ]);
});

test("an alert about a word in the vault ends when its entry goes", async () => {
  const k = await learning(() => [`password: string; ${EXTRACTION.empty}`, "Yes"]);
  await k.run(700_000);
  expect(await kindsOf(k)).toEqual(["vault-word"]);
  await k.withdraw("take back");
  await k.run(60_000);
  expect([k.memory.vault.values(), await kindsOf(k)]).toEqual([[], []]);
});

test("a cancelled take-back leaves all as it was", async () => {
  const k = await learning();
  const { keepLocal } = await k.session(k.id);
  k.fail(
    ({ url }) => url.includes("/fs/tree") && url.includes("sessions"),
    () => refusal(500),
    Infinity,
  );
  await k.withdraw("take back");
  await k.commands.cancelWithdrawal(k.id);
  k.memory.intercept = undefined;
  await k.turn(EXTRACTION.empty, "Yes");
  await k.run(700_000);
  expect([!!(await k.session(k.id)).keepLocal, k.archivedIds(), (await k.verdict()).level]).toEqual([
    !!keepLocal,
    k.ids,
    "ok",
  ]);
});

test("while the server refuses to delete, no message is called taken back", async () => {
  const k = await learning();
  k.fail(isDelete, () => refusal(500), Infinity);
  await k.withdraw("take back");
  expect([k.archivedIds(), (await k.reasons()).includes("taken back")]).toEqual([k.ids, false]);
});

test("a secret is found in the vault under an owner past the first thousand", async () => {
  const k = await learning(() => [`Use ${SECRET} ${EXTRACTION.empty}`, "Yes"]);
  for (let i = 0; i < 1001; i++) k.memory.vault.put(`oc-other${i}`, i < 1000 ? `value-${i}` : SECRET);
  await k.commands.saveSettings(MASKING);
  await k.withdraw("replace");
  expect([k.memory.vault.values().includes(SECRET), await leftOf(k)]).toEqual([false, []]);
});

test("an export of the log masks older rows by today's patterns", async () => {
  const k = await learning();
  await k.commands.saveSettings(MASKING);
  const row = {
    id: 1,
    at: 1,
    level: "warn",
    source: "engine",
    code: "read.failed",
    message: `No ${SECRET}`,
    details: { said: SECRET },
  };
  expect(await k.commands.maskLogs([row])).toMatchObject([{ message: "No <masked>", details: { said: "<masked>" } }]);
});
