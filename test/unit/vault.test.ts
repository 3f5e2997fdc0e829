import { expect, test } from "vitest";
import { getMeta } from "../../lib/store/core/meta.ts";
import { delivering } from "../fakes/delivering.ts";
import { conversation, sessionEvents, toolPart } from "../fakes/transcripts.ts";

const findings = async (k) => (await getMeta(k.db, "vault")).findings;

test("a tool's input with two masked secrets leaves nothing in the vault", async () => {
  const k = await delivering(2, () => ["Log in", toolPart("login", { password: "hunter22", token: "abc123" }, "ok")]);
  await k.flush(k.id);
  expect([k.archivedIds(), k.memory.vault.values()]).toEqual([k.ids, []]);
});

test("two sessions that bring the same word at once are sent one after the other", async () => {
  const say = () => ["password: string;", "Yes"];
  const k = await delivering(1, say);
  await k.record(...sessionEvents(conversation(k.now(), 1, {}, say)));
  k.wait(10_000);
  await k.commands.flush();
  await k.plan().then(k.read).then(k.plan);
  let [now, most] = [0, 0];
  k.memory.intercept = async ({ path }) => {
    if (!path.endsWith("/messages/batch")) return;
    most = Math.max(most, ++now);
    await new Promise((resolve) => setTimeout(resolve, 50));
    now--;
  };
  await k.run(0);
  await Promise.all([k.drain("oldest"), k.drain("newest")]);
  expect([k.appends().length, most]).toEqual([2, 1]);
});

test("a jam of our earlier marker is healed unasked, and nothing else is removed", async () => {
  const k = await delivering(1, () => ["It said [masked]", "Yes"]);
  await k.run();
  for (const value of ["[masked]", "[masked]", "[masked]", "r3al-s3cret", "r3al-s3cret"])
    k.memory.vault.put("oc-old", value);
  await k.flush(k.id, 120_000);
  expect([k.archivedIds(), k.memory.vault.values()]).toEqual([k.ids, ["[masked]", "r3al-s3cret", "r3al-s3cret"]]);
  expect(k.codes()).toContain("vault.healed");
});

test("a jam of another value is named, and repaired only once the user has seen what it costs", async () => {
  const k = await delivering(1, () => ["Host db_host_17", "Yes"]);
  for (const owner of ["one", "two"]) k.memory.vault.put(owner, "db_host_17");
  await k.flush(k.id, 600_000);
  expect([k.archivedIds(), (await k.reasons())[0]]).toEqual([[], "blocked by the server's vault"]);
  expect(await k.verdict()).toMatchObject({ level: "error", remedy: { label: "See the cure" } });
  expect(JSON.stringify([k.logs, await findings(k)])).not.toContain("db_host_17");
  await k.commands.repairVault((await findings(k))[0].key);
  await k.run();
  expect([k.archivedIds(), k.memory.vault.values(), (await k.verdict()).level]).toEqual([k.ids, ["db_host_17"], "ok"]);
});

test("an ordinary word that the vault took is named with the sessions that point at it, and does not return", async () => {
  const k = await delivering(1, () => ["password: string;", "Yes"]);
  await k.flush(k.id, 600_000);
  expect((await k.verdict()).sentence).toContain("“string”");
  const [{ key }] = await findings(k);
  expect([await k.commands.previewVaultRepair(key), k.memory.vault.values()]).toEqual([
    [`A session (${k.name})`],
    ["string"],
  ]);
  await k.commands.repairVault(key);
  await k.turn("token: string;", "A string is fine");
  await k.flush(k.id, 600_000);
  expect([k.archivedTexts().slice(2), k.memory.vault.values()]).toEqual([["token: <masked>;", "A string is fine"], []]);
  expect((await k.verdict()).level).toBe("ok");
});
