import { describe, expect, test } from "vitest";
import { retentionStep } from "../../lib/data/prune.ts";
import { auditStep } from "../../lib/delivery/auditor.ts";
import { lost } from "../fakes/delivering.ts";
import { backupOf, restore } from "../fakes/files.ts";
import { learning, secondBrowser } from "../fakes/learning.ts";
import { refusal } from "../fakes/memory.ts";
import { stepped } from "../fakes/stepped.ts";
import { event, messageEvents, toolPart } from "../fakes/transcripts.ts";
import { EXTRACTION, remember } from "../rig/model.ts";
import { SLOW_STEP } from "../tags.ts";

const SECRET = "hunter2hunter2";
const isDelete = ({ method, path }) => method === "DELETE" && path.includes("/sessions/");
const all = (state, count = 4) => Array(count).fill(state);
const whys = ({ lostRows }) => lostRows.map(({ excerpt, why }) => `${excerpt}: ${why}`);
const addRow = (k, text, more = {}) =>
  k.memory.sessions
    .get(k.name)
    .archives.at(-1)
    .push({ id: `liveRow${text}`, role: "user", parts: [{ type: "text", text }], ...more });

/** Does what the install's jobs would do at their next check of the server. */
async function notice(k) {
  await k.commands.wake();
  await k.run();
  await auditStep(k.ctx);
  await k.run();
}

describe("taking a session back", () => {
  test("removes it, and keeps it local through new turns, Send anyway, a repair and an older backup", async () => {
    const k = await learning();
    const backup = await backupOf(k);
    await k.withdraw("take back");
    await k.turn("Later", "Yes");
    await k.commands.keepLocal(k.id, false);
    await k.commands.choose(k.id, "send", k.ids);
    await restore(k, backup);
    await k.commands.repair(k.id);
    await k.run();
    expect([k.memory.sessions.size, await k.reasons()]).toEqual([0, all("taken back", 6)]);
    expect([await k.copied(), k.codes()]).toEqual([
      expect.stringContaining("Answer 1"),
      expect.arrayContaining(["session.taken-back"]),
    ]);
  });

  test("stops a browser that has not heard of it, and one that is restored from an older backup", async () => {
    const k = await learning();
    const [other, backup] = [await secondBrowser(k), await backupOf(k)];
    await k.withdraw("take back");
    other.hear(...(await k.turn("Later", "Yes")).flatMap(messageEvents));
    await other.write();
    await other.flush(k.id, 60_000);
    const fresh = await stepped({ engine: k.engine, memory: k.memory, installedAt: k.now() });
    await restore(fresh, backup);
    await notice(fresh);
    expect([k.memory.sessions.size, await other.states(k.id), await fresh.states(k.id)]).toEqual([
      0,
      all("local", 6),
      all("local"),
    ]);
  });

  test("tells memories from it alone from those that it only changed, and forgets only the chosen that are as they were seen", async () => {
    const k = await learning();
    await k.teach("changed", "old");
    await k.turn(
      ["alone", "changed", "shared", "edited", "late", "spared"].map((topic) => remember(topic, topic)).join(" "),
      "Yes",
    );
    await k.flush(k.id, 20_000);
    await k.teach("shared", "and more");
    k.memory.memories.write(k.uriOf("edited"), "by hand");
    const { offered, agree } = await k.review("take back");
    const topicsOf = (wanted) =>
      offered.filter(({ why }) => why === wanted).map(({ uri }) => uri.match(/(\w+)\.md/)[1]);
    expect([topicsOf("came from it alone"), topicsOf("changed by it")]).toEqual([
      ["alone", "late", "spared"],
      ["changed", "edited", "shared"],
    ]);
    await agree(offered.filter(({ text }) => ["alone", "late"].includes(text)));
    k.memory.memories.write(k.uriOf("late"), "since");
    await k.run(20_000);
    expect(["alone", "late", "spared", "changed"].map(k.onServer)).toEqual([undefined, "since", "spared", "changed"]);
    expect([k.codes().includes("memories.kept"), (await k.historyOf("spared"))[0].origins[0].sessionId]).toEqual([
      true,
      k.id,
    ]);
  });

  test("removes its entries in the vault, but none that another session uses", async () => {
    const k = await learning();
    k.memory.vault.put(k.name, SECRET);
    k.memory.vault.put(k.name, "only-its-own");
    k.memory.vault.put("oc-other", "someone-elses");
    const user = await k.deliver(`Try ${SECRET}`, { title: "Deploy" });
    expect((await k.review("take back")).vault).toMatchObject([
      { hint: "hu… (14 characters)", usedBy: [{ name: "Deploy" }] },
      { usedBy: [] },
    ]);
    await k.withdraw("take back");
    await k.commands.verify(user);
    expect([k.memory.vault.values(), k.codes().at(-1)]).toEqual([[SECRET, "someone-elses"], "verify.ok"]);
    expect((await k.session(k.id)).removalCheck.result.left).toContainEqual({
      kind: "kept",
      where: `1 entry in the vault of ${k.name}, which other sessions use`,
    });
  });

  test("waits for a running extraction, which would make the session again, and keeps its origins", async () => {
    const k = await learning();
    k.memory.isSlow = true;
    await k.turn(remember("runner", "jest"), "Yes");
    await k.flush(k.id);
    expect((await k.review("take back")).running).toBe(1);
    await k.withdraw("take back");
    expect([k.memory.sessions.size, (await k.verdict()).level]).toEqual([1, "info"]);
    await expect(k.commands.deleteSession(k.id, false)).rejects.toThrow("being taken back");
    k.memory.finishExtractions();
    await k.run(20_000);
    expect([k.memory.sessions.size, (await k.historyOf("runner")).length]).toEqual([0, 1]);
  });

  test("says so, and tries again, if the server keeps a memory that it was asked to forget", async () => {
    const k = await learning(() => [remember("runner", "jest"), "Yes"]);
    const { agree, offered } = await k.review("take back");
    k.fail(
      ({ path }) => path.endsWith("/fs"),
      () => Response.json({ status: "ok" }),
    );
    await agree(offered);
    await k.run(30_000);
    expect([k.codes().includes("withdrawal.failed"), k.onServer("runner")]).toEqual([true, undefined]);
  });

  test("is lifted by a replacement, in that browser alone", async () => {
    const k = await learning();
    const other = await secondBrowser(k);
    await k.withdraw("take back");
    await notice(other);
    await k.withdraw("replace");
    await notice(other);
    expect([k.archivedIds(), await k.states(k.id), (await other.session(k.id)).keepLocal]).toEqual([
      k.ids,
      all("committed"),
      true,
    ]);
  });
});

describe("replacing a session", () => {
  test("lists and copies each row that would not return, and sends the rest once, even if the engine has deleted it", async () => {
    const k = await learning();
    const [first] = k.memory.archived(k.name);
    addRow(k, "Plugin's");
    addRow(k, "Pruned", { source_message_ids: ["msg_gone", "msg_gone#1", "prt_gone#1"] });
    addRow(k, "Twice", { source_message_ids: first.source_message_ids });
    addRow(k, "Fuller", { source_message_ids: [k.ids[1], `${k.ids[1]}#2`, "prt_more#1"] });
    await k.commands.choose(k.id, "skip", [k.ids[3]]);
    await k.record(event("session.deleted", { info: k.recorded.info }));
    const review = await k.review("replace");
    expect([whys(review), review.sending]).toEqual([
      [
        "Answer 1: skipped by you",
        "Plugin's: written by something else",
        "Pruned: not in this browser: pruned here, or recorded by another",
        "Twice: a second copy",
        "Fuller: another version than ours",
      ],
      expect.objectContaining({ messages: 3, commits: 1 }),
    ]);
    await k.withdraw("replace");
    expect([k.archivedIds(), (await k.verdict()).level]).toEqual([k.ids.slice(0, 3), "ok"]);
    await k.commands.saveSettings({ keepDays: 1 });
    k.wait(3 * 86_400_000);
    await retentionStep(k.ctx);
    const restored = await stepped({ connected: false });
    await restore(restored, await backupOf(k));
    expect((await restored.db.copies.toArray()).map(({ text }) => text).join()).toMatch(/Plugin's.*Pruned.*Fuller/s);
  });

  test.each(["take back", "replace"])(
    "%s stops, and removes nothing, if a row has come that the user has not seen",
    async (kind) => {
      const k = await learning();
      const { agree } = await k.review(kind);
      addRow(k, "New", { source_message_ids: ["msg_new", "msg_new#1", "prt_new#1"] });
      await agree();
      await k.run(20_000);
      expect([k.memory.requests.filter(isDelete), await k.verdict()]).toMatchObject([
        [],
        { level: "warn", sentence: expect.stringContaining("has stopped") },
      ]);
      await k.withdraw(kind);
      expect(k.archivedIds()).toEqual(kind === "replace" ? k.ids : []);
    },
  );

  test("stops if the plugin writes between the copy and the deletion, and a stop neither lifts a take-back nor calls it done", async () => {
    const k = await learning();
    await (await k.review("take back")).agree();
    while ((await k.session(k.id)).withdrawing.step !== "removing") await k.withdrawStep();
    addRow(k, "Since");
    await k.run(20_000);
    expect([k.memory.requests.filter(isDelete), (await k.session(k.id)).withdrawing.step]).toEqual([[], "stopped"]);
    expect(JSON.parse(k.memory.note).withdrawn[k.id]).toEqual({ id: expect.any(String), kind: "take back" });
    await k.withdraw("take back");
    expect([k.memory.sessions.size, await k.copied()]).toEqual([0, expect.stringContaining("Since")]);
  });

  test("deletes nothing while the server does not give it all to be copied, and can be cancelled until then", async () => {
    const k = await learning();
    k.fail(
      ({ url }) => url.includes("/fs/tree") && url.includes("sessions"),
      () => refusal(404),
      Infinity,
    );
    await k.withdraw("replace");
    expect([k.memory.requests.filter(isDelete), (await k.verdict()).sentence]).toEqual([
      [],
      expect.stringContaining("to be copied"),
    ]);
    await k.commands.cancelWithdrawal(k.id);
    await k.turn(EXTRACTION.empty, "Yes");
    await k.flush(k.id, 30_000);
    expect([k.archivedIds(), (await k.verdict()).level, k.codes().includes("session.replaced")]).toEqual([
      k.ids,
      "ok",
      false,
    ]);
  });

  test("leaves another session's entry that is only a piece of the secret, and is not held up by a memory that cannot be read", async () => {
    const k = await learning(() => [`Use postgres-8f3a ${EXTRACTION.empty}`, "Yes"]);
    for (const value of ["postgres", "postgres-8f3a"]) k.memory.vault.put("oc-other", value);
    k.memory.memories.write(k.uriOf("broken"), "Unreadable");
    k.fail(
      ({ url }) => url.includes("broken.md"),
      () => refusal(500),
      Infinity,
    );
    await k.commands.saveSettings({ maskPatterns: ["postgres-\\w+"] });
    expect((await k.review("replace")).secrets.staysInHistory).toBe(true);
    await k.withdraw("replace");
    expect(k.memory.vault.values()).toEqual(["postgres"]);
  });

  test("runs a failed extraction again, and leaves no torn memory session", async () => {
    const k = await learning((turn) => [`${remember("runner", "jest")} ${turn ? EXTRACTION.fails : ""}`, "Yes"]);
    k.memory.tear(k.name);
    await k.turn(EXTRACTION.fails, "Yes");
    await k.flush(k.id, 20_000);
    expect([k.memory.sessions.size, (await k.verdict()).level]).toEqual([2, "error"]);
    await k.commands.saveSettings({ maskPatterns: ["extraction fails"] });
    expect(whys(await k.review("replace"))).toEqual([
      `The live file of ${k.name}: damaged, so some of it may be neither listed nor copied`,
    ]);
    await k.withdraw("replace");
    expect([k.memory.sessions.size, k.archivedIds(), k.onServer("runner"), (await k.verdict()).level]).toEqual([
      1,
      k.ids,
      "jest",
      "ok",
    ]);
  });

  test.each([
    [
      "a new pattern",
      () => [`Use ${SECRET} ${remember("login", `Logs in with ${SECRET}`)}`, "Yes"],
      { maskPatterns: ["hunter\\w+"] },
    ],
    [
      "tool output turned off",
      () => [EXTRACTION.empty, toolPart("bash", {}, `Prints ${SECRET}`)],
      { sendToolOutput: false },
    ],
  ])(
    "removes a secret that %s keeps back from the vault, and shows the memories that hold it",
    async (_, say, rules) => {
      const k = await learning(say);
      const field = k.memory.vault.put(k.name, SECRET);
      k.memory.memories.write(k.uriOf("pointer"), `Key {{ov_privacy:session:${k.name}:${field}}}`);
      k.memory.memories.write(k.uriOf("login"), `Logs in with ${SECRET}`);
      expect((await k.review("replace")).vault).toEqual([]);
      await k.commands.saveSettings(rules);
      const { offered, secrets } = await k.review("replace");
      expect([offered.map(({ why }) => why), secrets]).toMatchObject([
        all("holds a secret", 2),
        { count: 1, stillSent: 0 },
      ]);
      await k.withdraw("replace");
      expect([
        k.memory.vault.values(),
        JSON.stringify(k.memory.archived(k.name)).includes(SECRET),
        k.archivedIds(),
      ]).toEqual([[], false, k.ids]);
    },
  );

  test("says when a secret would be sent again from another place, and is refused while delivery is paused", async () => {
    const k = await learning((turn) => [`${turn ? "pin" : "just"} ${SECRET}`, "Yes"]);
    await k.commands.saveSettings({ maskPatterns: ["pin hunter2hunter2"], paused: true });
    k.memory.archived(k.name)[1].parts[0].text = `DB_PASSWORD=${SECRET}`;
    const { secrets, agree } = await k.review("replace");
    expect(secrets.stillSent).toBe(1);
    await expect(agree()).rejects.toThrow("delivery is paused");
  });

  test("sends nothing until a request to delete that went unanswered can no longer land", async () => {
    const k = await learning();
    let landLate;
    k.fail(isDelete, (land) => ((landLate = land), lost()));
    await k.withdraw("replace");
    await k.run(90_000);
    landLate();
    await k.run(60_000);
    expect([k.archivedIds(), await k.states(k.id)]).toEqual([k.ids, all("committed")]);
  });

  test("keeps a browser without the new rule from sending first, which then takes the new rows as its proof", async () => {
    const k = await learning(() => [`Use ${SECRET} ${EXTRACTION.empty}`, "Yes"]);
    const other = await secondBrowser(k);
    await k.commands.saveSettings({ maskPatterns: ["hunter\\w+"] });
    await (await k.review("replace")).agree();
    while (k.memory.sessions.size > 0) await k.withdrawStep();
    await k.drain("oldest");
    other.hear(...(await k.turn("Later", "Yes")).flatMap(messageEvents));
    await other.write();
    await other.flush(k.id, 300_000);
    await expect(other.commands.repair(k.id)).rejects.toThrow("another browser is replacing");
    expect(k.memory.sessions.size).toBe(0);
    await k.run(300_000);
    await notice(other);
    expect([k.archivedIds(), k.archivedTexts()[0], await other.states(k.id)]).toEqual([
      k.ids,
      `Use <masked> ${EXTRACTION.empty}`,
      all("committed", 6),
    ]);
  });
});

test.each(["take back", "replace"])(
  "%s loses nothing and ends, whichever request the background dies at",
  async (kind) => {
    for (let at = 0, isReached = true; isReached; at += SLOW_STEP) {
      const k = await learning(() => [remember("runner", "jest"), "Yes"]);
      addRow(k, "Only here");
      k.memory.vault.put(k.name, SECRET);
      const { agree, offered } = await k.review(kind);
      await agree(offered);
      let die;
      const died = new Promise((resolve) => (die = resolve));
      let left = at;
      // The server receives the request, and the install dies before the reply.
      k.memory.intercept = (_, land) => (left-- === 0 ? (land(), die(true), new Promise(() => {})) : undefined);
      isReached = await Promise.race([died, k.run(20_000).then(() => false)]);
      const next = await stepped({
        engine: k.engine,
        memory: k.memory,
        db: k.db,
        installedAt: k.now() + 1000,
        connected: false,
      });
      k.memory.intercept = undefined;
      await next.run(400_000);
      const [session, history] = [await k.session(k.id), await k.historyOf("runner")];
      expect([at, session.withdrawing, k.memory.vault.values(), k.archivedIds()]).toEqual([
        at,
        undefined,
        [],
        kind === "replace" ? k.ids : [],
      ]);
      expect([
        at,
        await k.copied(),
        history[0].origins[0].sessionId,
        history.some(({ change }) => change === "forgotten"),
      ]).toEqual([at, expect.stringContaining("Only here"), k.id, true]);
    }
  },
  120_000,
);
