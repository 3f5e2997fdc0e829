import { expect, test } from "vitest";
import { delivering, isAppend, lost } from "../fakes/delivering.ts";
import { refusal } from "../fakes/memory.ts";
import { conversation, sessionEvents } from "../fakes/transcripts.ts";

const HOUR = 3_600_000;
const any = () => true;

test("1,000 messages recorded during an outage all arrive, once and in order, with no attempt spent", async () => {
  const k = await delivering(500);
  k.fail(any, lost, Infinity);
  await k.flush(k.id, 300_000);
  expect([k.appends(), (await k.db.outbox.toArray()).filter((row) => row.attempt)]).toEqual([[], []]);
  expect(await k.verdict()).toMatchObject({ level: "error", command: "openviking-server" });
  k.memory.intercept = undefined;
  await k.run(60_000);
  expect(k.archivedIds()).toEqual(k.ids);
  expect([(await k.session(k.id)).counts.committed, await k.db.outbox.count(), k.appends().length]).toEqual([
    1000, 0, 10,
  ]);
});

test("a lost reply doubles nothing, and two real “yes” prompts stay two", async () => {
  const k = await delivering(2, () => ["yes", "Done"]);
  k.fail(isAppend, (land) => land() && lost());
  await k.flush(k.id);
  expect(k.archivedTexts()).toEqual(["yes", "Done", "yes", "Done"]);
  expect(k.appends()).toHaveLength(1);
});

test("a lost request is sent again only after the wait, and one that lands within it is not", async () => {
  for (const lands of [false, true]) {
    const k = await delivering();
    let late;
    k.fail(isAppend, (land) => (late = land) && lost());
    await k.flush(k.id, 110_000);
    await k.turn("Later", "Later answer");
    await k.flush(k.id, 5000);
    expect(k.appends()).toHaveLength(1);
    expect((await k.reasons())[0]).toMatch(/^retrying at /);
    if (lands) late();
    await k.run(20_000);
    expect([k.archivedIds(), k.appends().length]).toEqual([k.ids, lands ? 2 : 3]);
  }
});

test("a request that lands after the wait is a duplicate, which the audit names until it is accepted", async () => {
  const k = await delivering(1);
  let late;
  k.fail(isAppend, (land) => (late = land) && lost());
  await k.flush(k.id, 130_000);
  late();
  await k.commands.verify(k.id);
  expect((await k.link()).verified.doubled).toEqual(k.ids);
  expect(k.logs.at(-1)).toMatchObject({ code: "verify.mismatch", details: { doubled: k.ids } });
  await k.commands.accept(k.id);
  expect((await k.verdict()).level).toBe("ok");
});

test("a server that answers 200 and stores nothing commits nothing, and an error names the gap", async () => {
  const k = await delivering();
  k.fail(isAppend, () => Response.json({ status: "ok", result: {} }), Infinity);
  await k.flush(k.id, 600_000);
  expect(await k.states(k.id)).toEqual(Array(4).fill("pending"));
  expect(k.logs.find(({ code }) => code === "delivery.unproven").details.messageIds).toEqual(k.ids);
  expect((await k.verdict()).sentence).toContain("archives do not show them");
});

test("a key that is wrong for a week drops nothing", async () => {
  const k = await delivering();
  k.fail(
    ({ headers }) => headers.authorization !== "Bearer right",
    () => refusal(401),
    Infinity,
  );
  await k.flush(k.id);
  k.wait(7 * 24 * HOUR);
  await k.run();
  expect([(await k.verdict()).sentence, (await k.reasons())[0]]).toEqual([
    expect.stringContaining("refuses the key"),
    "the server refuses the key",
  ]);
  expect(await k.commands.connectMemory({ url: "127.0.0.1:1933", account: "", user: "", key: " right " })).toEqual({
    outcome: "connected",
  });
  await k.run();
  expect(k.archivedIds()).toEqual(k.ids);
});

test.each(
  [401, 403, 408, 409, 429, 500, 502, 503].flatMap((status) =>
    ["batch", "commit", "read"].map((route) => [status, route]),
  ),
)("a passing %i on %s loses nothing, whether or not the request took effect", async (status, route) => {
  const k = await delivering();
  k.fail(
    ({ path }) => path.endsWith(route),
    (land) => (status >= 500 && land(), refusal(status)),
  );
  await k.flush(k.id, 300_000);
  expect([k.archivedIds(), await k.db.outbox.count()]).toEqual([k.ids, 0]);
});

test("Retry-After is honoured", async () => {
  const k = await delivering();
  k.fail(isAppend, () => refusal(429, "BUSY", { "retry-after": "30" }));
  await k.flush(k.id, 25_000);
  expect(k.appends()).toHaveLength(1);
  await k.run(15_000);
  expect(k.archivedIds()).toEqual(k.ids);
});

test("a read that wrongly answers 404 is not taken for absence", async () => {
  const k = await delivering();
  await k.flush(k.id);
  await k.turn("More", "More");
  k.fail(
    ({ url }) => url.endsWith("history"),
    () => refusal(404, "NOT_FOUND"),
    3,
  );
  await k.flush(k.id, 60_000);
  expect(k.archivedIds()).toEqual(k.ids);
});

test.each([400, 500])(
  "a message that always gets %i holds up its own session only, until it is skipped",
  async (status) => {
    const k = await delivering(10, (turn) => [turn === 6 ? "POISON" : "fine", "fine"]);
    const other = conversation(k.now(), 1);
    await k.record(...sessionEvents(other));
    k.fail(
      (request) => isAppend(request) && request.body.includes("POISON"),
      () => refusal(status),
      Infinity,
    );
    await k.flush(undefined, HOUR);
    expect([k.archivedIds(), await k.states(other.info.id)]).toEqual([k.ids.slice(0, 12), ["committed", "committed"]]);
    expect((await k.reasons()).slice(12, 14)).toEqual(["the server rejects it", "blocked by a rejected message"]);
    expect((await k.verdict()).remedy).toEqual({ kind: "session", sessionId: k.id, messageId: k.ids[12] });
    expect(k.logs.find(({ code }) => code === "delivery.blocked").messageId).toBe(k.ids[12]);

    await k.commands.choose(k.id, "skip", [k.ids[12]]);
    await k.run(200_000);
    expect([k.archivedIds(), (await k.reasons())[12]]).toEqual([k.ids.toSpliced(12, 1), "skipped by you"]);
  },
);

test("a rejected message goes through when the user retries it", async () => {
  const k = await delivering(1);
  k.fail(isAppend, () => refusal(400), Infinity);
  await k.flush(k.id, 600_000);
  k.memory.intercept = undefined;
  await k.commands.retry(k.id);
  await k.run(100);
  expect(k.archivedIds()).toEqual(k.ids);
});

test.each(["live file", "metadata"])(
  "with its %s torn, a session goes on in a new one and keeps its receipts",
  async (what) => {
    const k = await delivering(1);
    await k.flush(k.id);
    await k.turn("More", "More");
    k.fail(isAppend, (land) => land() && k.memory.tear(k.name, what) && lost());
    await k.flush(k.id, 130_000);
    expect([k.archivedIds(), k.memory.archivedIds(`${k.name}__g2`)]).toEqual([k.ids.slice(0, 2), k.ids.slice(2)]);
    await k.commands.verify(k.id);
    expect((await k.link()).verified).toMatchObject({ archived: 4, missing: [], doubled: [] });
    expect(k.codes()).toContain("session.torn");
  },
);

test("metadata that is empty only while the server rewrites it moves no session", async () => {
  const k = await delivering(1);
  await k.flush(k.id);
  await k.turn("More", "More");
  k.fail(
    ({ path }) => path.endsWith(`/sessions/${k.name}`),
    () => refusal(400, "INVALID_ARGUMENT"),
  );
  await k.flush(k.id);
  expect([k.archivedIds(), [...k.memory.sessions.keys()]]).toEqual([k.ids, [k.name]]);
});

test.each([
  ["is answered", (land) => land() && land()],
  ["loses its reply", (land) => land() && land() && lost()],
])("a batch that the browser repeats by itself, and that then %s, is archived once", async (_, fault) => {
  const k = await delivering(1);
  await k.flush(k.id);
  await k.turn("More", "More");
  k.fail(isAppend, fault);
  await k.flush(k.id, 130_000);
  await k.commands.verify(k.id);
  expect([k.archivedIds(), k.memory.archivedIds(`${k.name}__g2`)]).toEqual([k.ids.slice(0, 2), k.ids.slice(2)]);
  expect([await k.states(k.id), k.codes().at(-1)]).toEqual([Array(4).fill("committed"), "verify.ok"]);
});

test("an archive left by a server that died in mid-commit is no proof, and no duplicate", async () => {
  const k = await delivering(1);
  const dieInCommit = () => {
    const session = k.memory.sessions.get(k.name);
    session.archives.push([...session.live]);
    return lost();
  };
  k.fail(({ path }) => path.endsWith("/commit"), dieInCommit);
  await k.flush(k.id);
  await k.commands.verify(k.id);
  expect((await k.messages(k.id)).map(({ receipts }) => Object.values(receipts)[0].archive)).toEqual([2, 2]);
  expect([(await k.link()).verified.doubled, k.appends().length]).toEqual([[], 1]);
});
