import fc from "fast-check";
import { expect, test } from "vitest";
import { createSearcher } from "../../lib/search/searcher.ts";
import { stepped } from "../fakes/stepped.ts";
import {
  conversation,
  delta,
  messageEvents,
  prompt,
  sessionEvents,
  status,
  streaming,
  toolPart,
} from "../fakes/transcripts.ts";

async function search(searcher, text, limit = 1000) {
  const reports = [];
  await searcher.search(text, limit, (progress) => reports.push(progress));
  return { ...reports.at(-1), hits: reports.flatMap(({ hits }) => hits), reports };
}

test("finds any case, any script, pieces of code, tool input and output, errors and retries", async () => {
  const k = await stepped();
  const call = toolPart("bash", { command: 'grep "a\\b" src/app.ts' }, "\x1b[31mEAC\x1b[0mCES: denied", {
    metadata: { exit: 2 },
  });
  const session = conversation(k.now(), 2, { title: "Beds" }, (turn) =>
    turn ? ["Why color:red in useState<Foo>()?", call] : ["ГРЯДКИ и 花壇", "Cafe\u0301 time"],
  );
  session.messages[1].info.error = { name: "APIError", data: { message: "zebra-529" } };
  await k.record(...sessionEvents(session), status(session.info.id, "retry", { message: "Rate limited" }));
  const searcher = createSearcher(k.db, k.now);
  const cases = {
    "грядки 壇": [0],
    café: [1],
    zebra: [1],
    "state<foo>(": [2],
    "color:red": [2],
    'a\\b" eacces': [3],
    '"rate limited"': [3],
    "role:user -why": [0],
    "is:error": [3, 1],
    "tool:bash session:beds project:app model:script since:1h": [3],
    "-role:agent before:1h": [],
  };
  for (const [text, expected] of Object.entries(cases)) {
    expect([text, (await search(searcher, text)).hits.map(({ id }) => id)]).toEqual([
      text,
      expected.map((i) => session.messages[i].info.id),
    ]);
  }
  expect((await search(searcher, "denied")).hits[0].snippet).toContain("EACCES: denied");
});

test("results come newest first across sessions, the same whatever room the cache has", async () => {
  const times = fc.array(fc.array(fc.nat(300), { maxLength: 70, size: "max" }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(times, fc.constantFrom(0, 15_000, 1e9), async (sessions, room) => {
    const k = await stepped({ connected: false });
    const all = [];
    for (const created of sessions) {
      const { info } = conversation(0, 0);
      const messages = created.map((time) => prompt(info.id, time, time % 3 ? "hay" : "needle"));
      await k.record(...sessionEvents({ info, messages }));
      all.push(...messages.filter(({ parts }) => parts[0].text === "needle").map(({ info }) => info));
    }
    const expected = all.sort((a, b) => b.time.created - a.time.created || (a.id < b.id ? 1 : -1)).map(({ id }) => id);
    const searcher = createSearcher(k.db, k.now, room);
    for (const limit of [5, 1000]) {
      const { hits, total } = await search(searcher, "needle", limit);
      expect([hits.map(({ id }) => id), total]).toEqual([expected.slice(0, limit), expected.length]);
    }
    expect(searcher.cachedBytes()).toBeLessThanOrEqual(room);
  });
  await fc.assert(property, { numRuns: 15 });
});

test("a later search sees new messages and text that is still streaming", async () => {
  const k = await stepped();
  const session = conversation(k.now(), 1);
  await k.record(...sessionEvents(session));
  const searcher = createSearcher(k.db, k.now);
  const user = prompt(session.info.id, k.now() + 5, "needle");
  const stream = streaming(user, k.now() + 6);
  const totals = [];
  for (const events of [[], [...messageEvents(user), ...stream.start], [delta(stream.part, "needle")]]) {
    await k.record(...events);
    totals.push((await search(searcher, "needle")).total);
  }
  expect([totals, (await searcher.find(session.info.id, "NEEDLE")).map(({ id }) => id)]).toEqual([
    [0, 1, 2],
    [user.info.id, stream.id],
  ]);
});

test("a cancelled search reports nothing more", async () => {
  const k = await stepped();
  await k.record(...sessionEvents(conversation(k.now(), 200)));
  const searcher = createSearcher(k.db, k.now);
  const reports = [];
  await searcher.search("prompt", 1000, (progress) => reports.push(progress) && searcher.cancel());
  expect(reports.map(({ total, searched }) => total < 200 && searched < 1)).toEqual([true]);
});
