import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diffOf } from "../../lib/format/text-diff.ts";
import { cameOnlyFrom, historyOf } from "../../lib/memories/model/history.ts";
import { listMemories, NO_MEMORY_FILTER, USER_MEMORIES } from "../../lib/memories/model/list.ts";
import { describeTurns, titleOfMemory } from "../../lib/memories/model/memory.ts";
import { refreshStep } from "../../lib/memories/refresh.ts";
import { hash64 } from "../../lib/transcript/hash.ts";
import { memoryLink, parseRoute } from "../../lib/view/routes.ts";
import { lost } from "../fakes/delivering.ts";
import { backupOf, restore } from "../fakes/files.ts";
import { learning } from "../fakes/learning.ts";
import { refusal } from "../fakes/memory.ts";
import { stepped } from "../fakes/stepped.ts";
import { remember } from "../rig/model.ts";
import { slowRuns } from "../tags.ts";

const isBodyRead = ({ path, url }) => path.endsWith("/content/read") && url.includes("memories");
const isWrite = ({ path, method, body }) =>
  method === "DELETE" || (path.endsWith("write") && body.includes("memories"));
const story = (history) =>
  history.map(({ change, before, text, origins }) => [change, before, text, origins[0]?.sessionId]);
const mirror = async (k) => Object.values((await k.db.meta.get("mirrors")).value)[0];

describe("our copy", () => {
  test("follows any changes on the server, and a refresh reads only the bodies that changed", async () => {
    const step = fc.tuple(fc.constantFrom("a", "b", "c"), fc.option(fc.constantFrom("one", "two", "six\nlines")));
    await fc.assert(
      fc.asyncProperty(fc.array(fc.array(step, { maxLength: 3 }), { maxLength: 4 }), async (rounds) => {
        const k = await learning();
        const { files, write, text } = k.memory.memories;
        for (const round of [...rounds, []]) {
          for (const [topic, said] of round) said ? write(k.uriOf(topic), said) : files.delete(k.uriOf(topic));
          k.memory.requests.length = 0;
          await k.commands.refreshMemories();
          const held = (await k.db.memories.toArray()).filter(({ listedAt }) => listedAt);
          expect(held.map((memory) => [memory.uri, memory.text])).toEqual(
            [...files.keys()].sort().map((uri) => [uri, text(uri)]),
          );
          expect(k.memory.requests.filter(isBodyRead).length).toBeLessThanOrEqual(round.length);
        }
      }),
      slowRuns(15),
    );
  });

  test("is not refreshed a second time by a background job that wakes during the user's refresh", async () => {
    const k = await learning();
    const isListing = ({ path, url }) => path.endsWith("/fs/tree") && url.endsWith("memories");
    k.wait(60_000);
    k.memory.requests.length = 0;
    let job = Promise.resolve(0);
    k.fail(isListing, async (land) => {
      job = refreshStep(k.ctx);
      // A write waits for the reads that the job has begun.
      for (let i = 0; i < 5; i++) await k.db.meta.put({ key: "unrelated", value: i });
      return land();
    });
    await k.commands.refreshMemories();
    expect([(await job) > k.now(), k.memory.requests.filter(isListing).length]).toEqual([true, 1]);
  });

  test("stays when the server is off, and one memory that cannot be read does not stop the others", async () => {
    const k = await learning();
    for (const topic of ["a", "b"]) k.memory.memories.write(k.uriOf(topic), topic);
    k.fail(
      (request) => isBodyRead(request) && request.url.endsWith("b.md"),
      () => refusal(500),
    );
    await k.commands.refreshMemories();
    expect([(await k.copyOf("a")).text, (await mirror(k)).problem]).toEqual([
      "a",
      expect.stringContaining("1 could not be read"),
    ]);
    expect(k.codes()).toContain("memories.unread");
    k.wait(61_000);
    await refreshStep(k.ctx);
    const { at } = await mirror(k);
    k.memory.intercept = lost;
    await k.commands.refreshMemories();
    expect([(await k.copyOf("b")).listedAt > 0, await mirror(k)]).toMatchObject([
      true,
      { at, problem: expect.stringContaining("Nothing answers") },
    ]);
  });
});

describe("origins", () => {
  test("each change stands once, with the turns of its commit, and one from elsewhere has none", async () => {
    const k = await learning();
    const [taught] = await k.turn(remember("runner", "jest"), "Noted");
    await k.turn("And more", "Fine");
    await k.flush(k.id, 20_000);
    await k.commands.refreshMemories();
    const second = await k.teach("runner", "vitest");
    k.memory.memories.write(k.uriOf("runner"), "mocha");
    await k.commands.refreshMemories();
    const history = await k.historyOf("runner");
    expect(story(history)).toEqual([
      ["added", undefined, "jest", k.id],
      ["updated", "jest", "vitest", second],
      ["updated", "vitest", "mocha", undefined],
    ]);
    expect([describeTurns(history[0].origins[0]), history[0].origins[0].turns[0].messageId]).toEqual([
      "turns 3–4",
      taught.info.id,
    ]);
  });

  test("outlast their session here, and come back from a backup with the memories, once", async () => {
    const k = await learning();
    await k.commands.deleteSession(await k.teach("runner", "jest"), false);
    await k.teach("port", "8123");
    await k.forget("port");
    const to = await stepped({ memory: k.memory, connected: false });
    for (const _ of [1, 2]) await restore(to, await backupOf(k));
    for (const table of ["memories", "changes"])
      expect(await to.db[table].toArray()).toEqual(await k.db[table].toArray());
    expect([(await k.historyOf("runner")).length, (await mirror(to)).at]).toEqual([1, (await mirror(k)).at]);
  });

  test("a change that the server merged from two sessions stands once, and came from neither alone", () => {
    const added = (sessionId, at) => ({ id: sessionId, at, change: "added", text: "jest", origin: { sessionId } });
    const history = historyOf([added("one", 1000), added("two", 1001)]);
    const isAlone = (...ids) => cameOnlyFrom({ text: "jest" }, history, new Set(ids));
    expect([history.length, isAlone("one"), isAlone("two"), isAlone("one", "two")]).toEqual([1, false, false, true]);
  });

  test("turns are named so that their numbers can be read back", () => {
    fc.assert(
      fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 12 }), { minLength: 1 }), (numbers) => {
        const named = describeTurns({ turns: numbers.sort((a, b) => a - b).map((number) => ({ number })) });
        const runs = named
          .replace(/turns? /, "")
          .split(", ")
          .map((run) => run.split("–").map(Number));
        expect(runs.flatMap(([from, to = from]) => Array.from({ length: to - from + 1 }, (_, i) => from + i))).toEqual(
          numbers,
        );
      }),
    );
  });
});

describe("correcting and forgetting", () => {
  test("are read back, logged and undone, and keep the server's own notes", async () => {
    const k = await learning();
    await k.teach("runner", "jest");
    const [uri, { files }] = [k.uriOf("runner"), k.memory.memories];
    const { file } = files.get(uri);
    expect([await k.correct("runner", "vitest\n"), k.onServer("runner")]).toEqual(["done", "vitest"]);
    await k.commands.undoMemoryChange(uri, hash64("vitest"), "jest");
    expect([await k.forget("runner"), k.onServer("runner")]).toEqual(["done", undefined]);
    await k.commands.putBackMemory(uri);
    await k.commands.refreshMemories();
    expect([files.get(uri).file, (await k.verdict()).level]).toEqual([file, "ok"]);
    expect((await k.historyOf("runner")).map(({ change }) => change)).toEqual([
      "added",
      "corrected",
      "corrected",
      "forgotten",
      "put back",
    ]);
    expect(k.codes().filter((code) => code.startsWith("memories."))).toEqual(
      ["corrected", "restored", "forgotten", "restored"].map((what) => `memories.${what}`),
    );
  });

  test("touch nothing that has changed since the user saw it", async () => {
    const k = await learning();
    await k.teach("runner", "jest");
    const change = (to) => k.memory.memories.write(k.uriOf("runner"), to);
    change("mocha");
    expect([await k.correct("runner", "vitest", "jest"), await k.forget("runner", "jest")]).toEqual([
      "changed",
      "changed",
    ]);
    k.fail(isWrite, (land) => (change("ava"), land()));
    expect([await k.correct("runner", "vitest"), (await k.copyOf("runner")).text]).toEqual(["changed", "ava"]);
    await k.forget("runner");
    change("tap");
    expect([await k.commands.putBackMemory(k.uriOf("runner")), k.onServer("runner")]).toEqual(["changed", "tap"]);
  });

  test.each(["forget", "correct"])("%s is not shown as done if the server says yes and does nothing", async (what) => {
    const k = await learning();
    await k.teach("runner", "jest");
    k.fail(isWrite, () => Response.json({ status: "ok" }));
    await expect(what === "forget" ? k.forget("runner") : k.correct("runner", "vitest")).rejects.toThrow(
      "does not show it",
    );
    expect(story(await k.historyOf("runner"))).toHaveLength(1);
  });

  test("a placeholder in a memory is not taken for the correction, and one secret cannot be swapped for another", async () => {
    const k = await learning();
    k.memory.memories.write(k.uriOf("key"), "Key {{ov_privacy:session:oc-a:field}}");
    await k.teach("login", "Logs in");
    k.memory.memories.write(k.uriOf("login"), "DB_PASSWORD=Zq7Lm2Xc9Vb4Nt6K");
    expect([await k.correct("key", "Key is in the safe"), k.onServer("key")]).toEqual(["done", "Key is in the safe"]);
    await expect(k.correct("login", "DB_PASSWORD=Xy8Kp3Wd1Ra5Mn7Q")).rejects.toThrow("privacy rules");
  });

  test.each([
    [" \n", "cannot be empty"],
    ["DB_PASSWORD=Zq7Lm2Xc9Vb4Nt6K", "privacy rules"],
    ["a <private>b</private>", "privacy rules"],
    ["a\n<!-- MEMORY_FIELDS\n{}\n-->", "server's own notes"],
  ])("the correction %j is refused", async (typed, why) => {
    const k = await learning();
    await k.teach("runner", "jest");
    await expect(k.correct("runner", typed)).rejects.toThrow(why);
    expect(k.memory.requests.filter(isWrite)).toEqual([]);
  });

  test.each([
    ["at its address", "runner", "Prefers jest"],
    ["in its words, at another", "tools", "- uses JEST.\n- Likes tabs"],
  ])("a memory that comes back %s is reported, also if the reply to forgetting it was lost", async (_, topic, said) => {
    const k = await learning();
    await k.teach("runner", "Uses jest");
    k.fail(isWrite, (land) => (land(), lost()));
    await expect(k.forget("runner")).rejects.toThrow();
    await k.teach("other", "Uses jester hats");
    expect((await k.verdict()).level).toBe("ok");
    await k.teach(topic, said);
    expect(await k.verdict()).toMatchObject({ level: "warn", remedy: { uri: k.uriOf(topic) } });
    expect(k.codes().filter((code) => code === "memories.returned")).toHaveLength(1);
    await k.commands.keepMemory(k.uriOf(topic));
    expect((await k.verdict()).level).toBe("ok");
  });
});

describe("showing memories", () => {
  const memory = (path, text, changedAt, listedAt = changedAt) => ({
    uri: `viking://user/u/${path}.md`,
    text,
    changedAt,
    listedAt,
  });
  const all = [
    memory("memories/a", "Straße eins", 1),
    memory("peers/shop/memories/events/b", "port: 8123", 2),
    { ...memory("memories/c", "gone", 3), listedAt: undefined },
  ];
  test.each([
    [{}, "ba"],
    [{ sort: "recalls" }, "ab"],
    [{ peer: USER_MEMORIES }, "a"],
    [{ peer: "shop" }, "b"],
    [{ text: "STRAßE" }, "a"],
    [{ text: "port: events" }, "b"],
    [{ text: "-eins" }, "b"],
    [{ shows: "gone" }, "c"],
  ])("the filter %j lists %s", (filter, names) => {
    const listed = listMemories(all, new Map([[all[0].uri, 3]]), { ...NO_MEMORY_FILTER, ...filter });
    expect(listed.map(({ uri }) => uri.at(-4)).join("")).toBe(names);
  });

  test("any address survives its link, and any text has a title of one line", () => {
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), (text) => {
        const uri = `viking://user/u/memories/a+b?#%/${text}.md`;
        expect(parseRoute(memoryLink(uri)).uri).toBe(uri);
        expect(titleOfMemory({ uri: all[0].uri, text })).toMatch(/^.+$/);
      }),
    );
  });

  test("a diff has each line that only one text has, under its sign", () => {
    const lines = fc.uniqueArray(fc.constantFrom(..."abcdefghij"));
    fc.assert(
      fc.property(lines, lines, (before, after) => {
        const only = (sign, one, other) => one.filter((line) => !other.includes(line)).map((line) => `${sign} ${line}`);
        expect(diffOf(before.join("\n"), after.join("\n")).split("\n")).toEqual(
          expect.arrayContaining([...only("-", before, after), ...only("+", after, before)]),
        );
      }),
    );
  });
});
