// What the release of format 6 stored, having followed `test/fixtures/cases` and a few sessions more with its companion.
// The fixtures are never rewritten: a later build has to open them as they are.

import { readFileSync } from "node:fs";
import { deserialize } from "node:v8";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { filterFromParams, NO_FILTER } from "../../lib/log/filter.ts";
import { compactSession, nextToCompact } from "../../lib/store/blocks/compact.ts";
import { getMessage } from "../../lib/store/core/messages.ts";
import { readConfig } from "../../lib/store/core/meta.ts";
import { sessionsSentWrongly } from "../../lib/store/core/sessions.ts";
import { titleOf } from "../../lib/transcript/session.ts";
import { isAppend } from "../fakes/delivering.ts";
import { dump, restore } from "../fakes/files.ts";
import { following } from "../fakes/following.ts";
import { createFakeMemory } from "../fakes/memory.ts";
import { createOldDatabase } from "../fakes/old-database.ts";
import { usageOf } from "../fakes/reading.ts";
import { allWithBodies } from "../fakes/stored.ts";

const bytesOf = (name) => readFileSync(`test/fixtures/format-6/${name}`);
const frozen = () => deserialize(gunzipSync(bytesOf("database.v8.gz")));
const computer = () => JSON.parse(gunzipSync(bytesOf("computer.json.gz")));
const { ids, now, forkOfDeleted } = computer();

/** Starts a background with the agents' files and the memory server as that release left them. */
async function onItsComputer(options) {
  const { files, memory: held, note } = computer();
  const memory = Object.assign(createFakeMemory(), { note });
  for (const [name, session] of held) memory.sessions.set(name, session);
  for (const file of files) file.text ??= readFileSync(`test/fixtures/cases/${file.from}`, "utf8");
  return following({ memory, files, installedAt: now, connected: false, ...options });
}

/** Each opens what that release stored, as if its user had also saved `settings`. */
const OPEN = {
  async database(settings = {}) {
    const stored = frozen();
    const config = stored.stores.find(({ name }) => name === "meta").rows.find(({ key }) => key === "config");
    Object.assign(config.value.settings, settings);
    return onItsComputer({ db: (await createOldDatabase(stored))() });
  },
  async backup(settings = {}) {
    const [first, ...lines] = String(gunzipSync(bytesOf("backup.jsonl.gz"))).split("\n");
    const header = JSON.parse(first);
    Object.assign(header.config.settings, settings);
    const k = await onItsComputer({ isOn: false });
    await restore(k, new Blob([gzipSync([JSON.stringify(header), ...lines].join("\n"))]));
    return k;
  },
};

describe.each(Object.keys(OPEN))("its %s", (what) => {
  async function opened() {
    const k = await OPEN[what]();
    k.isOn = true;
    await k.deliverAll();
    return k;
  }

  test("moves into blocks unchanged, and nothing is sent for that", async () => {
    const k = await opened();
    const contents = async () => JSON.stringify([await allWithBodies(k.db), k.memory.requests.filter(isAppend)]);
    const before = await contents();
    for (let next; (next = await nextToCompact(k.db)); )
      await compactSession(k.db, next.sessionId, { now: k.now(), restMs: 0 });
    await k.deliverAll();
    expect(await contents()).toBe(before);
    expect(await k.db.messages.filter(({ state }) => state !== "pending").count()).toBe(0);
  });

  test("opens whole, with its receipts intact, and nothing is appended but its queue's own turns", async () => {
    const k = await opened();
    const before = frozen().stores.find(({ name }) => name === "messages").rows;
    const committed = before.filter(({ state }) => state === "committed");
    const after = await Promise.all(committed.map(({ sessionId, id }) => getMessage(k.db, sessionId, id)));
    expect(after.map((message) => message?.state)).toEqual(committed.map(() => "committed"));
    const appended = k.memory.requests.filter(isAppend).flatMap(({ body }) => JSON.parse(body).messages);
    expect(appended.map(({ parts }) => parts[0].text).sort()).toEqual([
      "Queued before the update.",
      "Queued in a copy.",
      "Yes.",
      "Yes.",
    ]);
    expect(k.memory.requests.filter(({ method }) => method === "DELETE")).toEqual([]);

    for (const id of new Set(committed.map(({ sessionId }) => sessionId))) await k.commands.verify(id);
    expect(k.codes().filter((code) => code.startsWith("verify.") && code !== "verify.ok")).toEqual([]);
  });

  test("gets the usage that that release dropped from the files, and sends nothing for it", async () => {
    const k = await OPEN[what]();
    k.isOn = false;
    await k.run(700_000);
    const before = await usageOf(k);
    for (const file of computer().files) {
      const text = file.text ?? readFileSync(`test/fixtures/cases/${file.from}`, "utf8");
      k.home.write(file, text.replaceAll('"usage":{', '"usage":{"inference_geo":"us",'));
    }
    k.isOn = true;
    await k.deliverAll();
    const unchanged = await opened();
    expect((await usageOf(k)).estimate).toBeGreaterThan(
      1.05 * Math.max(before.estimate, (await usageOf(unchanged)).estimate),
    );
    const appended = ({ memory }) =>
      memory.requests.filter(isAppend).flatMap(({ body }) => JSON.parse(body).messages).length;
    expect(appended(k)).toBe(appended(unchanged));
  });

  test("has its saved filters rewritten in today's spelling, and loses a project name that is only a dash", async () => {
    const texts = [
      ["level:errors", "level:error"],
      ["-Level:Warning,errors source:engines", "-Level:warn,error source:engine"],
      ['since:2hours before:"1.5days" since:2027-01-01', 'since:2h before:"1.5d" since:2027-01-01'],
      ['errors 2hours "level:errors" session:errors', 'errors 2hours "level:errors" session:errors'],
    ];
    const savedFilters = texts.map(([q], i) => ({
      name: `Filter ${i}`,
      query: String(new URLSearchParams({ q, range: "15mins", errors: "true" })),
    }));
    const peers = [
      { project: "/home/dev/сад", name: "-" },
      { project: "/home/dev/shop", name: "shop" },
    ];
    const { settings } = await readConfig((await OPEN[what]({ savedFilters, peers })).db);
    expect(settings.savedFilters.map(({ query }) => filterFromParams(query))).toEqual(
      texts.map(([, text]) => ({ ...NO_FILTER, text, range: "15m", errors: true })),
    );
    expect(settings.peers).toEqual([peers[1]]);
  });

  test("lists what that release sent wrongly, which can then be taken back", async () => {
    const k = await opened();
    const wrong = await sessionsSentWrongly(k.db);
    expect(wrong.map((session) => `${session.sentWrongly.reasons}: ${titleOf(session).slice(0, 30)}`).sort()).toEqual([
      "added text: Ask the team about frost.",
      "added text: Net the cherry trees",
      "added text: What blight is this?",
      "copy: Now the south rows.",
      "copy: Plant row three.",
      "copy: Price the cider.",
      "copy: Water the beans.",
      "program: The following is the Codex age",
      "program: You are a memory relevance com",
    ]);
    expect(await k.alerts()).toMatchObject([{ kind: "sent-wrongly" }]);
    for (const { id } of wrong) await k.withdraw("take back", id);
    expect([JSON.stringify([...k.memory.sessions]).match(/spare key|compressor|leaf\.png/), await k.alerts()]).toEqual([
      null,
      [],
    ]);
  });

  test("knows a later fork of a session that was deleted, by its ids", async () => {
    const k = await opened();
    k.home.write(forkOfDeleted, forkOfDeleted.text);
    await k.deliverAll();
    expect([k.sent({ id: ids.forkOfDeleted }), JSON.stringify(await dump(k.db)).includes("Tapir")]).toEqual([
      ["Go on.", "Done."],
      false,
    ]);
  });
});
