// What the release of format 6 stored, having followed `test/fixtures/cases` and a few sessions more with its companion.
// The fixtures are never rewritten: a later build has to open them as they are.
import { readFileSync } from "node:fs";
import { deserialize } from "node:v8";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { sessionsSentWrongly } from "../../lib/store/core/sessions.ts";
import { titleOf } from "../../lib/transcript/session.ts";
import { isAppend } from "../fakes/delivering.ts";
import { dump, restore } from "../fakes/files.ts";
import { following } from "../fakes/following.ts";
import { createFakeMemory } from "../fakes/memory.ts";
import { createOldDatabase } from "../fakes/old-database.ts";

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

const OPEN = {
  database: async () => onItsComputer({ db: (await createOldDatabase(frozen()))() }),
  async backup() {
    const k = await onItsComputer({ isOn: false });
    await restore(k, new Blob([bytesOf("backup.jsonl.gz")]));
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

  test("opens whole, with its receipts intact, and nothing is appended but its queue's own turns", async () => {
    const k = await opened();
    const before = frozen().stores.find(({ name }) => name === "messages").rows;
    const committed = before.filter(({ state }) => state === "committed");
    const after = await k.db.messages.bulkGet(committed.map(({ sessionId, id }) => [sessionId, id]));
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
