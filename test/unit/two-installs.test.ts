import { expect, test } from "vitest";
import { delivering, isAppend, lost } from "../fakes/delivering.ts";
import { stepped } from "../fakes/stepped.ts";
import { sessionEvents, toolPart } from "../fakes/transcripts.ts";

const isCommit = ({ path }) => path.endsWith("/commit");
const WAIT_MS = 120_000;

/** Another browser that has recorded the same session. */
async function beside(k, settings = {}) {
  const other = await stepped({ engine: k.engine, memory: k.memory, settings });
  other.hear(...sessionEvents(k.recorded));
  await other.write();
  other.wait(10_000);
  return other;
}

test("two browsers that flush at the same moment deliver once, and both hold the proof", async () => {
  const k = await delivering();
  const other = await beside(k);
  await Promise.all([k.flush(k.id, 30_000), other.flush(k.id, 30_000)]);
  await Promise.all([k.run(), other.run()]);
  expect([k.archivedIds(), k.appends().length]).toEqual([k.ids, 1]);
  expect([...(await k.states(k.id)), ...(await other.states(k.id))]).toEqual(Array(8).fill("committed"));
});

test("a browser waits out a request that the other left unanswered", async () => {
  const k = await delivering();
  const other = await beside(k);
  let landLate;
  k.fail(isAppend, (land) => ((landLate = land), lost()));
  await k.flush(k.id);
  await other.flush(k.id, WAIT_MS - 20_000);
  expect(k.appends()).toHaveLength(1);
  landLate();
  await other.run(WAIT_MS);
  expect([k.archivedIds(), await other.states(k.id)]).toEqual([k.ids, Array(4).fill("committed")]);
});

test("a browser that dies while it holds the server lock delays the other for a while only", async () => {
  const k = await delivering();
  const other = await beside(k);
  await new Promise((died) => {
    k.fail(isAppend, () => (died(), new Promise(() => {})));
    void k.flush(k.id);
  });
  await other.flush(k.id, WAIT_MS);
  expect([k.archivedIds(), (await other.db.meta.get("memory")).value.awaitsTurn]).toEqual([[], true]);
  await other.run(60_000);
  expect(k.archivedIds()).toEqual(k.ids);
});

test("a commit that may still land is waited out, so that it cannot archive a batch that came twice", async () => {
  const k = await delivering(1);
  let commitLate;
  k.fail(isCommit, (land) => ((commitLate = land), lost()));
  await k.flush(k.id, 30_000);
  expect(await k.states(k.id)).toEqual(["committed", "committed"]);
  k.fail(isAppend, (land) => (land(), undefined));
  await k.turn("More", "More");
  await k.flush(k.id, 30_000);
  commitLate();
  await k.run(2 * WAIT_MS);
  expect([...k.archivedIds(), ...k.memory.archivedIds(`${k.name}__g2`)]).toEqual(k.ids);
});

test.each([
  ["more", [], ["ACME-\\d+"]],
  ["less", ["ACME-\\d+", "See"], []],
])("an install that masks %s adopts what is there, and sends nothing", async (_, ours, theirs) => {
  const say = () => ["See ACME-17 now", toolPart("bash", { command: "cat ACME-17" }, "About ACME-17")];
  const k = await delivering(1, say, { settings: { maskPatterns: ours } });
  await k.flush(k.id);
  const other = await beside(k, { maskPatterns: theirs });
  await other.flush(k.id);
  expect([k.appends().length, await other.states(k.id)]).toEqual([1, ["committed", "committed"]]);
});

test("better rules leave a committed message committed, and it shows how much was masked", async () => {
  const k = await delivering(1, () => ["DB_PASSWORD=Zq7Lm2Xc9Vb4Nt6K for ACME-17", "Yes"]);
  expect(await k.commands.leftOut(k.id, k.ids)).toEqual([
    [k.ids[0], { masked: 1, cut: 0 }],
    [k.ids[1], { masked: 0, cut: 0 }],
  ]);
  await k.flush(k.id);
  await k.commands.saveSettings({ maskPatterns: ["ACME-\\d+"] });
  await k.commands.verify(k.id);
  await k.flush(k.id);
  const [{ state, receipts }] = await k.messages(k.id);
  expect([state, Object.values(receipts)[0].parts[0].leftOut.masked, k.appends().length]).toEqual(["committed", 1, 1]);
});

test("a row with our id and another text is not adopted", async () => {
  const k = await delivering(1, () => ["See ACME-17 now", "Yes"], { settings: { maskPatterns: ["ACME-\\d+"] } });
  await k.flush(k.id);
  k.memory.archived(k.name)[0].parts[0].text = "See <masked> never";
  await (await beside(k)).flush(k.id);
  expect(k.archivedTexts()).toEqual(["See <masked> never", "Yes", "See ACME-17 now"]);
});

test("a duplicate from an older install, which takes no turns, is reported by the next delivery", async () => {
  const k = await delivering(1);
  await k.flush(k.id);
  k.memory.sessions.get(k.name).archives.push(k.memory.archived(k.name).map((row) => ({ ...row, id: `${row.id}b` })));
  await k.turn("More", "More");
  await k.flush(k.id);
  expect([(await k.link()).verified.doubled, (await k.verdict()).level]).toEqual([k.ids.slice(0, 2), "error"]);
});
