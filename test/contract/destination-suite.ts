// The contract tests that every memory server adapter must pass. The caller provides `destination()`, a way to corrupt
// a session's live file or metadata, and a way to make a session that commits by itself.

import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { MEMORY_SERVER } from "../../lib/destinations/registry.ts";
import { EXTRACTION, remember } from "../rig/model.ts";
import { LONG_TEST } from "../tags.ts";

const message = (id, text) => ({
  id,
  role: "user",
  created: Date.UTC(2026, 0, 1),
  turnId: id,
  parts: [{ content: { type: "text", text }, mark: `prt_${id}#1`, digest: "private" }],
});
const idsOf = (rows) => rows.map((row) => row.messageId);

export function destinationSuite({ destination, tear, openSelfCommitting }) {
  const open = () => destination.open(`oc-${randomUUID()}`);
  async function archive(session, ...messages) {
    await destination.append(session, messages, "-home-dev-app");
    return destination.commit(session);
  }

  test("says who we are, the same each time", async () => {
    expect(await destination.identify()).toEqual({
      version: expect.any(String),
      user: (await destination.identify()).user,
    });
  });

  test("opens a session once, finds it, and removes it", async () => {
    const session = await open();
    expect([await destination.open(session.id), await destination.find(session.id)]).toEqual([session, session]);
    expect(await destination.read(session, 0)).toEqual({
      live: [],
      archives: [],
      highest: 0,
      born: expect.any(String),
      commitsItself: false,
    });
    for (const _ of [1, 2]) await destination.remove(session);
    expect(await destination.locate(session.id)).toEqual(session);
    expect([await destination.find(session.id), await destination.read(session, 0)]).toEqual([undefined, undefined]);
  });

  test("shows appended rows as live, in order, with their part keys, and keeps duplicates", async () => {
    const session = await open();
    const tool = {
      type: "tool",
      callId: "1",
      name: "bash",
      input: "not an object",
      output: "x".repeat(30_000),
      status: "running",
    };
    const answer = { ...message("b"), role: "assistant", parts: [{ content: tool, mark: "prt_b#1" }] };
    for (const rows of [2, 4])
      expect(await destination.append(session, [message("a", "one\u2028two\0"), answer])).toBe(rows);
    const { live } = await destination.read(session, 0);
    expect(live.map(({ messageId, marks }) => [messageId, ...marks]).join(" ")).toBe(
      "a,prt_a#1 b,prt_b#1 a,prt_a#1 b,prt_b#1",
    );
  });

  test("a commit moves the live rows to the next archive, and repeating it changes nothing", async () => {
    const session = await open();
    for (const [i, id] of ["a", "b"].entries()) {
      expect(await archive(session, message(id, EXTRACTION.empty))).toBe(i + 1);
      expect(idsOf(await destination.archive(session, i + 1))).toEqual([id]);
    }
    expect([await destination.commit(session), await destination.archive(session, 3)]).toEqual([undefined, undefined]);
    const all = await destination.read(session, 0);
    expect([all.live, all.highest, all.archives.map(({ number, rows }) => [number, ...idsOf(rows)])]).toEqual([
      [],
      2,
      [
        [1, "a"],
        [2, "b"],
      ],
    ]);
    expect((await destination.read(session, 1)).archives).toEqual(all.archives.slice(1));
  });

  test("gives an archive's rows with what they say, and no output that it keeps elsewhere in part", async () => {
    const session = await open();
    const call = (callId, output) => ({
      type: "tool",
      callId,
      name: "bash",
      input: { command: "ls" },
      output,
      status: "completed",
    });
    const calls = [call("1", "a.txt"), call("2", "x".repeat(30_000))];
    const parts = calls.map((content) => ({ content, mark: `prt_${content.callId}#1` }));
    await archive(session, message("a", EXTRACTION.empty), { ...message("b"), role: "assistant", parts });
    const [asked, answered] = await destination.contents(session, 1);
    expect([asked.role, asked.contents, answered.marks, answered.contents[0]]).toEqual([
      "user",
      [{ type: "text", text: EXTRACTION.empty }],
      ["prt_1#1", "prt_2#1"],
      calls[0],
    ]);
    expect(["", calls[1].output]).toContain(answered.contents[1].output);
  });

  test("lists the sessions that hold a row, live or archived, with a stamp that changes with them", async () => {
    const [empty, live, archived] = [await open(), await open(), await open()];
    await destination.append(live, [message("a", "One")]);
    await archive(archived, message("a", EXTRACTION.empty));
    const stampsOf = async () => {
      const listed = await destination.listSessions();
      return [empty, live, archived].map(({ id }) => listed.find(({ name }) => name === id)?.stamp);
    };
    const before = await stampsOf();
    expect(before).toEqual([undefined, expect.any(String), expect.any(String)]);
    await destination.append(live, [message("b", "Two")]);
    expect((await stampsOf())[1]).not.toBe(before[1]);
  });

  test("a session's files hold all of a long output, and each row's role", async () => {
    const session = await open();
    const output = `${"line\n".repeat(8000)}The very end`;
    const content = { type: "tool", callId: "1", name: "bash", input: {}, output, status: "completed" };
    await archive(session, message("a", EXTRACTION.empty), {
      ...message("b"),
      role: "assistant",
      parts: [{ content, mark: "prt_b#1" }],
    });
    const said = [];
    for await (const { path, text } of destination.files(session))
      said.push(...destination.conversationIn(path, text ?? ""));
    expect(said).toEqual(expect.arrayContaining([EXTRACTION.empty, expect.stringMatching(/The very end$/)]));
    expect((await destination.archive(session, 1)).map(({ role }) => role)).toEqual(["user", "assistant"]);
  });

  test("a session that is made again can be told from the first", async () => {
    const session = await open();
    const bornOf = async () => (await destination.read(session, 0)).born;
    const first = await bornOf();
    await archive(session, message("a", EXTRACTION.empty));
    await expect.poll(() => destination.extraction(session, 1), { timeout: 120_000 }).toMatchObject({ state: "done" });
    expect(await bornOf()).toBe(first);
    await destination.remove(session);
    await destination.open(session.id);
    expect(await bornOf()).not.toBe(first);
  });

  test("a session that commits by itself says so, until it is told to stop", async () => {
    const name = `oc-${randomUUID()}`;
    await openSelfCommitting(name);
    const session = await destination.open(name);
    expect((await destination.read(session, 0)).commitsItself).toBe(true);
    await destination.stopAutoCommit(session);
    expect((await destination.read(session, 0)).commitsItself).toBe(false);
  });

  test("of callers that race to write the lease file, even before it exists, never more than one wins", async () => {
    const { leaseFile } = destination;
    let wins = 0;
    for (let round = 0; round < 4; round++) {
      const before = await leaseFile.read();
      const texts = [1, 2, 3].map((caller) => `{"password": "string ${round} ${caller} é"}`);
      const won = await Promise.all(texts.map((text) => leaseFile.swap(before, text)));
      const winners = texts.filter((_, i) => won[i]);
      expect(winners).toEqual(winners.length > 0 ? [await leaseFile.read()] : []);
      wins += winners.length;
    }
    expect([wins > 0, await leaseFile.swap("something else", "lost"), await leaseFile.swap(undefined, "lost")]).toEqual(
      [true, false, false],
    );
  });

  describe("the vault", () => {
    const { vault } = destination;
    const word = () => `w${randomUUID().replace(/[^a-f]/g, "")}abcdef`;
    const using = (input) => ({
      ...message("t"),
      role: "assistant",
      parts: [
        {
          content: { type: "tool", callId: "1", name: "login", input, output: "", status: "completed" },
          mark: "prt_t#1",
        },
      ],
    });

    test("takes a word in a secret's place, names the sessions that point at it, and leaves a mask once it is removed", async () => {
      const [first, second, value] = [await open(), await open(), word()];
      await archive(first, message("a", `password: ${value}; ${EXTRACTION.empty}`));
      await archive(second, message("a", `Only a ${value} ${EXTRACTION.empty}`));
      const [field] = await vault.valuesOf(first.id);
      expect([field.value, await vault.valuesOf(second.id)]).toEqual([value, []]);
      expect(await vault.owners()).toContain(first.id);
      expect((await vault.sessionsUsing(field)).sort()).toEqual([first.id, second.id].sort());
      for (const _ of [1, 2]) await vault.remove(field);
      expect((await destination.contents(second, 1))[0].contents[0].text).toBe(`Only a <masked> ${EXTRACTION.empty}`);
    });

    test("jams on a value that is stored twice, until one copy is removed", async () => {
      const [first, second, value] = [await open(), await open(), word()];
      await destination.append(first, [using({ password: value, token: value })]).catch(() => {});
      const innocent = () => destination.append(second, [message("a", `Only a ${value}`)]);
      await expect(innocent()).rejects.toMatchObject({ kind: "jammed" });
      await vault.remove((await vault.valuesOf(first.id))[1]);
      expect(await innocent()).toBe(1);
    });

    test("keeps a removed session's entries until they are cleared", async () => {
      const [session, value] = [await open(), word()];
      await destination.append(session, [message("a", `password: ${value}`)]);
      await destination.remove(session);
      const [entry] = await vault.valuesOf(session.id);
      expect([entry.value, await vault.sessionsUsing(entry)]).toEqual([value, []]);
      for (const _ of [1, 2]) await vault.clear(session.id);
      expect(await vault.valuesOf(session.id)).toEqual([]);
    });

    test("gives a removed value out in its owner's history, until the owner is cleared", async () => {
      const [session, first, second] = [await open(), word(), word()];
      await destination.append(session, [message("a", `password: ${first}`), message("b", `token: ${second}`)]);
      await vault.remove((await vault.valuesOf(session.id)).find(({ value }) => value === first));
      expect(await vault.historyOf(session.id)).toContain(first);
      await vault.clear(session.id);
      expect(await vault.historyOf(session.id)).toEqual([]);
    });

    test("never takes our marker", async () => {
      const session = await open();
      await destination.append(session, [
        message("a", "password: <masked>"),
        using({ password: "<masked>", token: "<masked>" }),
      ]);
      expect(await vault.valuesOf(session.id)).toEqual([]);
    });
  });

  describe("memories", () => {
    const { memories } = destination;
    const listed = async (uri) => (await memories.list()).find((memory) => memory.uri === uri);
    const extracted = async (session, number) => {
      await expect
        .poll(() => destination.extraction(session, number), { timeout: 120_000 })
        .toMatchObject({ state: "done" });
      return (await destination.extraction(session, number)).memories;
    };

    test("an extraction says what it replaced, and a session's files hold its rows", LONG_TEST, async () => {
      const [session, topic] = [await open(), `t${randomUUID()}`];
      await archive(session, message("a", remember(topic, "First")));
      const [{ uri }] = await extracted(session, 1);
      await archive(session, message("b", remember(topic, "Second")));
      expect(await extracted(session, 2)).toEqual([{ change: "updated", uri, before: "First", text: "Second" }]);
      await destination.append(session, [message("c", "Still live")]);
      expect((await destination.contents(session, "live")).map(({ excerpt }) => excerpt)).toEqual(["Still live"]);
      let copied = "";
      for await (const { text } of destination.files(session)) copied += text;
      for (const said of ["First]", "Second]", "Still live"]) expect(copied).toContain(said);
    });

    test.each(["memories/profile.md", "memories/preferences/é&a.md", "peers/shop/memories/events/2026/01/02/deep.md"])(
      "%s is listed, corrected only as it was read, forgotten and put back whole",
      async (path) => {
        const uri = (await destination.locate("x")).uri.replace("sessions/x", path);
        await memories.putBack(uri, { text: "- One", trailer: "" });
        const [first, body] = [await listed(uri), await memories.read(uri)];
        expect([await memories.correct(uri, body, "- Two"), await memories.correct(uri, body, "- Six")]).toEqual([
          true,
          false,
        ]);
        expect([body.text, await memories.read(uri)]).toEqual(["- One", { ...body, text: "- Two" }]);
        expect((await listed(uri)).stamp).not.toBe(first.stamp);
        for (const _ of [1, 2]) await memories.forget(uri);
        expect([await memories.read(uri), await listed(uri), await memories.correct(uri, body, "- Ten")]).toEqual([
          undefined,
          undefined,
          false,
        ]);
        await memories.putBack(uri, body);
        expect(await memories.read(uri)).toEqual(body);
        await memories.forget(uri);
      },
    );
  });

  test("takes a message that fills its limits, and none with a longer text", LONG_TEST, async () => {
    const session = await open();
    const { text, message: whole } = MEMORY_SERVER.limits;
    const output = "one line\n".repeat(text / 9);
    const parts = Array.from({ length: Math.floor(whole / text) }, (_, i) => ({
      content: { type: "tool", callId: `${i}`, name: "bash", input: {}, output, status: "completed" },
      mark: `prt_${i}#1`,
    }));
    await expect(destination.append(session, [message("a", "x".repeat(2 * text))])).rejects.toMatchObject({
      kind: "rejected",
    });
    await archive(session, message("a", EXTRACTION.empty), { ...message("b"), role: "assistant", parts });
    expect(idsOf(await destination.archive(session, 1))).toEqual(["a", "b"]);
  });

  test("a batch that is rejected stores nothing", async () => {
    const session = await open();
    await expect(destination.append(session, [message("a", "fine"), message("b", "\ud800")])).rejects.toMatchObject({
      kind: "rejected",
    });
    expect((await destination.read(session, 0)).live).toEqual([]);
  });

  test.each(["live file", "metadata"])(
    "a session with its %s torn says so, opens, and gives its archives",
    async (what) => {
      const session = await open();
      await archive(session, message("a", EXTRACTION.empty));
      // Extraction ends with a write of the metadata.
      await expect
        .poll(() => destination.extraction(session, 1), { timeout: 120_000 })
        .toMatchObject({ state: "done" });
      tear(session.id, what);
      await expect(destination.append(session, [message("b", "x")])).rejects.toMatchObject({ kind: "rejected" });
      expect(await destination.open(session.id)).toEqual(session);
      expect(await destination.read(session, 0)).toMatchObject({
        live: "torn",
        archives: [{ rows: [{ messageId: "a" }] }],
      });
      const paths = [];
      for await (const { path, text } of destination.files(session)) if (text) paths.push(path);
      expect(paths).toContain("history/archive_001/messages.jsonl");
      await destination.remove(session);
      expect(await destination.read(session, 0)).toBeUndefined();
    },
  );

  test("tells memories, none, and failure apart, and finds what it remembered", async () => {
    const sessions = await Promise.all([open(), open(), open()]);
    await Promise.all(
      ["Keep a test with every fix", EXTRACTION.empty, EXTRACTION.fails].map((text, i) =>
        archive(sessions[i], message("a", text)),
      ),
    );
    await expect
      .poll(() => Promise.all(sessions.map((session) => destination.extraction(session, 1))), {
        timeout: 150_000,
        interval: 500,
      })
      .toEqual([
        {
          state: "done",
          at: expect.any(Number),
          memories: [
            { change: "added", uri: expect.stringContaining("memories"), text: "- Wants a test with every fix" },
          ],
        },
        expect.objectContaining({ state: "done", memories: [] }),
        { state: "failed", reason: expect.stringContaining("refuses") },
      ]);
    await expect
      .poll(async () => (await destination.search("tests")).map(({ text }) => text).join())
      .toContain("Wants a test");
    // The real server is shared with other tests, whose users have similar memories.
    const [{ uri }] = (await destination.extraction(sessions[0], 1)).memories;
    const found = async () => (await destination.search("tests", ["a-project-with-no-memories"])).map((hit) => hit.uri);
    await expect.poll(found).toContain(uri);
    const ownFolder = sessions[0].uri.replace(/sessions\/.*/, "memories/");
    expect((await found()).filter((one) => !one.startsWith(ownFolder))).toEqual([]);
  });
}
