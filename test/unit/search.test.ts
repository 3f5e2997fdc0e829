import fc from "fast-check";
import { expect, test } from "vitest";
import { STEP_SIZE } from "../../lib/jobs/pacer.ts";
import { onlyFile } from "../../lib/query/project-key.ts";
import { toComparable } from "../../lib/query/syntax.ts";
import { filesChangedIn } from "../../lib/search/find.ts";
import { indexSome } from "../../lib/search/index/indexer.ts";
import { parseSearch } from "../../lib/search/query.ts";
import { searchAll } from "../../lib/search/searcher.ts";
import { find, indexAll, search, usageOf } from "../fakes/reading.ts";
import { running } from "../fakes/running.ts";
import { stepped } from "../fakes/stepped.ts";
import {
  answer,
  conversation,
  delta,
  messageEvents,
  prompt,
  sessionEvents,
  status,
  streaming,
  toolPart,
} from "../fakes/transcripts.ts";
import { slowRuns } from "../tags.ts";

/** Records one session of these prompts, and gives a function from a query to the numbers of those that it finds. */
async function among(texts, isIndexed) {
  const k = await stepped();
  const { info } = conversation(k.now(), 0);
  const messages = texts.map((text, i) => prompt(info.id, k.now() + i, text));
  await k.record(...sessionEvents({ info, messages }));
  if (isIndexed) await indexAll(k);
  return async (text) =>
    (await search(k, text)).hits.map(({ id }) => messages.findIndex((message) => message.info.id === id));
}

test.each([false, true])(
  "finds any case, any script, pieces of code, tool input and output, errors and retries; indexed: %s",
  async (isIndexed) => {
    const k = await stepped();
    const call = toolPart("bash", { command: 'grep "a\\b" src/app.ts' }, "\x1b[31mEAC\x1b[0mCES: denied", {
      metadata: { exit: 2 },
    });
    const session = conversation(k.now(), 2, { title: "Beds" }, (turn) =>
      turn ? ["Why color:red in useState<Foo>()?", call] : ["ГРЯДКИ и 花壇", "Cafe\u0301 time"],
    );
    session.messages[1].info.error = { name: "APIError", data: { message: "zebra-529" } };
    await k.record(...sessionEvents(session));
    if (isIndexed) await indexAll(k);
    await k.record(status(session.info.id, "retry", { message: "Rate limited" }));
    if (isIndexed) await indexAll(k);
    const cases = {
      "грядки 壇": [0],
      花壇: [0],
      café: [1],
      zebra: [1],
      "state<foo>(": [2],
      "color:red": [2],
      'a\\b" eacces': [3],
      '"rate limited"': [3],
      "role:user -why": [0],
      "is:error": [3, 1],
      "is:pending has:failed-command": [3],
      "tool:bash session:beds project:app model:script since:1h": [3],
      "project:=/home/dev": [],
      "-role:assistant before:1h": [],
    };
    for (const [text, expected] of Object.entries(cases))
      expect([text, (await search(k, text)).hits.map(({ id }) => id)]).toEqual([
        text,
        expected.map((i) => session.messages[i].info.id),
      ]);
    expect((await search(k, "denied")).hits[0].snippet).toContain("EACCES: denied");
  },
);

test.each([false, true])(
  "the query as typed comes first, and a phrase may hold line breaks and marks; indexed: %s",
  async (isIndexed) => {
    const found = await among(
      [
        "then rm -rf dist",
        "rm the file",
        "a perfect form",
        "fix the **login\n  retry** now",
        "retry the login",
        "re`try`ing",
        'git commit -m "Ship it" && grep -n "TODO".txt C:\\Src d:/lib',
      ],
      isIndexed,
    );
    expect(await found("rm -rf")).toEqual([0, 1]);
    expect(await found('rm -"rf"')).toEqual([1]);
    expect(await found('"the login retry now"')).toEqual([3]);
    expect(await found("login retry")).toEqual([3, 4]);
    expect(await found("retrying")).toEqual([5]);
    expect(await found("**login")).toEqual([3]);
    for (const text of ['git commit -m "ship it"', 'grep role:user -n "TODO".txt', "c:\\src D:/lib"])
      expect([text, await found(text)]).toEqual([text, [6]]);
  },
);

test("the index finds exactly the messages that reading each of them finds", async () => {
  const units = [..."abAİςЯ花壇ก🌱  \n*_`->é1", "**", "\u0301", "Ab", "12345", "b".repeat(30)];
  const text = fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 25, size: "max" });
  const term = fc.record({
    from: fc.nat(),
    at: fc.nat(),
    length: fc.nat(8),
    asRead: fc.boolean(),
    form: fc.constantFrom("X", "X", '"X"', "-X"),
  });
  const queries = fc.array(fc.array(term, { minLength: 1, maxLength: 3 }), { minLength: 25, maxLength: 25 });
  const property = fc.asyncProperty(fc.array(text, { minLength: 12, maxLength: 12 }), queries, async (texts, all) => {
    const found = await among(texts, true);
    for (const terms of all) {
      const pieces = terms.map(({ from, at, length, asRead, form }) => {
        const written = texts[from % texts.length];
        const characters = [...(asRead ? written.replace(/\*\*|`/g, "").replace(/\s+/g, " ") : written)];
        return form.replace(
          "X",
          characters
            .slice(at % (characters.length || 1))
            .slice(0, length + 1)
            .join(""),
        );
      });
      const query = pieces.join(" ");
      const { words } = parseSearch(query, 0);
      const expected = texts.flatMap((one, i) => (words.match(toComparable(`${one}\n`)).hasAllWords ? i : []));
      expect([query, (await found(query)).sort((a, b) => a - b)]).toEqual([query, expected]);
    }
  });
  await fc.assert(property, slowRuns(200));
});

test("counts are exact where a rare word or a key leaves so few blocks that they are read instead of the postings", async () => {
  const k = await stepped({ connected: false });
  const texts = Array.from({ length: 210 }, (_, i) => `zebra${i}x ${i % 2 ? "reparser fails" : "fails parser"}`);
  const sessions = texts.map((text, i) => conversation(k.now(), 1, { title: `title${i}x` }, () => [text, "Done"]));
  await k.record(...sessions.flatMap(sessionEvents));
  await indexAll(k);
  expect(Math.max(...(await k.db.segments.toArray()).map(({ blocks }) => blocks.length))).toBeGreaterThanOrEqual(100);
  for (const rest of ["parser", "reparser", "done", "-reparser", '"parser fails"', 'fails -"fails parser"']) {
    for (const i of [70, 71, 140, 141]) {
      const expected = Number(parseSearch(rest, 0).words.match(texts[i]).hasAllWords);
      for (const query of [`zebra${i}x ${rest}`, `session:title${i}x role:user ${rest}`])
        expect([query, (await search(k, query)).total]).toEqual([query, expected]);
    }
  }
});

test("a word is found wherever the indexer pauses in a long text", async () => {
  const found = await among(
    [1, 2, 3, 4].map((before) => `${"x".repeat(STEP_SIZE - before)}ab${before}cd${"x".repeat(STEP_SIZE)}`),
    true,
  );
  for (const before of [1, 2, 3, 4]) expect(await found(`ab${before}cd`)).toEqual([before - 1]);
});

test("whatever is recorded, changed and deleted, and however far the index has come, results and sums are those of the messages", async () => {
  const say = fc.record({
    session: fc.nat(2),
    slot: fc.nat(14),
    word: fc.constantFrom("needle", "haystack"),
    size: fc.constantFrom(0, 0, 30_000, 140_000),
    time: fc.nat(9),
  });
  const step = fc.oneof({ arbitrary: say, weight: 8 }, fc.constantFrom("index", "index", "index", "delete", "rebuild"));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 45, size: "max" }), async (steps) => {
    const k = await stepped({ connected: false });
    const sessions = [0, 1, 2].map(() => conversation(k.now(), 0));
    const said = new Map();
    const began = k.now();
    for (const next of steps) {
      if (next === "index") await indexSome(k.db);
      else if (next === "rebuild") await k.commands.rebuildIndex();
      else if (next === "delete") {
        const [{ info }] = sessions.splice(0, 1, conversation(began, 0));
        await k.commands.deleteSession(info.id, false);
        for (const id of said.keys()) if (id.startsWith(info.id)) said.delete(id);
      } else {
        const { info } = sessions[next.session];
        const id = `${info.id}_${next.slot}`;
        const part = { id: `prt_${id}`, type: "text", text: `${"x ".repeat(next.size / 2)}${next.word}` };
        const message = answer({ info: { id: "msg_0", sessionID: info.id } }, began + next.time * 40_000_000, part, {
          id,
        });
        await k.record(...sessionEvents({ info, messages: [message] }));
        said.set(id, next.word);
      }
    }
    const expected = [...said].flatMap(([id, word]) => (word === "needle" ? id : [])).sort();
    for (const catchUp of [() => {}, indexAll]) {
      await catchUp(k);
      expect((await search(k, "eedl")).hits.map(({ id }) => id).sort()).toEqual(expected);
      expect((await search(k, "role:assistant", 1)).total).toBe(said.size);
    }
    expect(await usageOf(k)).toMatchObject({ answers: said.size, input: 1200 * said.size, cost: 1e6 * said.size });
    const totals = await k.db.totals.toArray();
    await k.commands.rebuildIndex();
    await indexAll(k);
    expect(await k.db.totals.toArray()).toEqual(totals);
  });
  await fc.assert(property, slowRuns(25));
});

test("segments merge, and a search counts in full although the index changes under it", async () => {
  const k = await stepped({ connected: false });
  const session = conversation(k.now(), 70, {}, (turn) =>
    [0, 1].map((n) => `${"filler ".repeat(11_000)} token${turn}x${n}q`),
  );
  await k.record(...sessionEvents(session));
  await indexAll(k);
  expect(await k.db.segments.count()).toBeLessThan(6);
  for (const index of [0, 77, 139])
    expect((await search(k, `ken${index >> 1}x${index % 2}q`)).hits).toMatchObject([
      { id: session.messages[index].info.id },
    ]);
  for (const index of [3, 130]) {
    session.messages[index].parts[0].text += " afterthought";
    await k.record(...messageEvents(session.messages[index]));
  }
  await indexAll(k);
  expect((await search(k, "afterthought")).total).toBe(2);
  let last;
  for await (const progress of searchAll(k.db, '"filler token"', 1, k.now)) {
    if (!last) await k.commands.rebuildIndex().then(() => indexSome(k.db));
    last = progress ?? last ?? {};
  }
  expect(last.total).toBe(140);

  await indexAll(k);
  const { bulkGet } = k.db.postings;
  k.db.postings.bulkGet = async (keys) => {
    k.db.postings.bulkGet = bulkGet;
    await k.commands.rebuildIndex().then(() => indexAll(k));
    return k.db.postings.bulkGet(keys);
  };
  expect((await search(k, "filler", 1)).total).toBe(140);
});

test("sessions that grow side by side leave few segments, and a deleted session leaves no word in any", async () => {
  const k = await stepped({ connected: false });
  const sessions = [0, 1, 2].map((i) => conversation(k.now(), 1, {}, () => [`secret${i}`, "filler ".repeat(10_000)]));
  const others = Array.from({ length: 40 }, () => conversation(k.now(), 1));
  await k.record(...[...sessions, ...others].flatMap(sessionEvents));
  for (let round = 1; round <= 20; round++) {
    await indexAll(k);
    await k.record(
      ...sessions.flatMap(({ info }) => messageEvents(prompt(info.id, k.now() + 100 * round, `word${round}q`))),
    );
  }
  await indexAll(k);
  expect(await k.db.segments.count()).toBeLessThan(6);
  expect([(await search(k, "word1q")).total, (await search(k, "word20q")).total]).toEqual([3, 3]);
  await k.commands.deleteSession(sessions[0].info.id, false);
  await indexAll(k);
  const terms = (await k.db.segments.toArray()).map((segment) => segment.terms).join();
  expect(["secret0", sessions[0].info.id, "secret1"].map((text) => terms.includes(text))).toEqual([false, false, true]);
});

test("sessions are ranked by their best match, and all matches are counted though few are shown", async () => {
  const k = await stepped();
  const sessions = [
    ["Go", toolPart("bash", {}, "parser")],
    ["The parser", "Yes"],
    ["Go", "reparsers"],
    ["Go", "The parser"],
  ].map((turn, i) => conversation(k.now() + 100 * i, 9, { title: `s${i}` }, () => turn));
  await k.record(...sessions.flatMap(sessionEvents));
  const { groups, total, sessions: count } = await search(k, "parser", 9);
  expect([total, count, groups.map(({ title, count, hits }) => [title, count, hits.length])]).toEqual([
    36,
    4,
    [
      ["s1", 9, 3],
      ["s3", 9, 3],
      ["s0", 9, 3],
    ],
  ]);
});

test("file: finds the messages that touched a file, changes first, and a session lists what it changed", async () => {
  const k = await stepped();
  const calls = [
    toolPart("edit", { filePath: "src/../src/a.ts", oldString: "x", newString: "y" }, ""),
    toolPart("read", { filePath: "/home/dev/app/src/a.ts" }, "y"),
    toolPart("write", { filePath: "/home/dev/app/b.ts", content: "z" }, "", { status: "error", error: "Denied" }),
    { type: "patch", files: ["/home/dev/app/c.lock"] },
  ];
  const session = conversation(k.now(), 4, {}, (turn) => ["About src/a.ts", calls[turn]]);
  const ids = [1, 3, 5, 7].map((i) => session.messages[i].info.id);
  await k.record(...sessionEvents(session));
  await indexAll(k);
  expect((await search(k, "file:SRC\\a.ts")).hits.map(({ id, files }) => [id, files[0].changed])).toEqual([
    [ids[0], true],
    [ids[1], false],
  ]);
  const totals = {
    "file:/home/dev/app/src/a.ts": 2,
    "file:=/home/dev/app/c": 0,
    [onlyFile("/home/dev/app/c.lock")]: 1,
  };
  for (const [text, total] of Object.entries(totals))
    expect([text, (await search(k, text)).total]).toEqual([text, total]);
  expect((await filesChangedIn(k.db, [session.info.id])).map(({ path, by }) => [path, by[0].id])).toEqual([
    ["/home/dev/app/c.lock", ids[3]],
    ["/home/dev/app/src/a.ts", ids[0]],
  ]);
});

test("a search sees text that is still streaming, and find counts each match", async () => {
  const k = await stepped();
  const session = conversation(k.now(), 1);
  await k.record(...sessionEvents(session));
  const user = prompt(session.info.id, k.now() + 5, "needle");
  const stream = streaming(user, k.now() + 6);
  const totals = [];
  for (const events of [[], [...messageEvents(user), ...stream.start], [delta(stream.part, "needle, needle")]]) {
    await indexAll(k);
    await k.record(...events);
    totals.push((await search(k, "needle")).total);
  }
  expect([totals, await find(k, session.info.id, "NEEDLE")]).toMatchObject([
    [0, 1, 2],
    [
      { id: user.info.id, count: 1 },
      { id: stream.id, count: 2 },
    ],
  ]);
});

test("the background indexes what it records, and takes out what is deleted", async () => {
  const k = await running();
  const session = conversation(Date.now(), 2);
  k.engine.emit(...sessionEvents(session));
  const sizes = () =>
    Promise.all([k.db.blocks, k.db.segments, k.db.postings, k.db.ledgers, k.db.stale].map((table) => table.count()));
  await expect.poll(sizes).toEqual([1, 1, 1, 1, 0]);
  await k.commands.deleteSession(session.info.id, false);
  await expect.poll(sizes).toEqual([0, 0, 0, 0, 0]);
  expect(await k.db.totals.count()).toBe(0);
});
