// What delivery needs of any memory server. A new adapter passes this, given `destination()` and a way to
// tear a session's live file or metadata.
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { EXTRACTION } from "../rig/model.ts";

const message = (id, text) => ({
  id,
  role: "user",
  created: Date.UTC(2026, 0, 1),
  turnId: id,
  parts: [{ content: { type: "text", text }, mark: `prt_${id}#1`, digest: "private" }],
});
const idsOf = (rows) => rows.map((row) => row.messageId);

export function destinationSuite({ destination, tear }) {
  const open = () => destination.open(`oc-${randomUUID()}`);
  async function archive(session, ...messages) {
    await destination.append(session, messages, "/home/dev/app");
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
    expect(await destination.read(session, 0)).toEqual({ live: [], archives: [], highest: 0 });
    for (const _ of [1, 2]) await destination.remove(session);
    expect([await destination.find(session.id), await destination.read(session, 0)]).toEqual([undefined, undefined]);
  });

  test("shows appended rows as live, in order, with their marks, and keeps duplicates", async () => {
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
      expect(await destination.append(session, [message("a", "one\u2028two\0"), answer], "")).toBe(rows);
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

  test("a batch that is rejected stores nothing", async () => {
    const session = await open();
    await expect(destination.append(session, [message("a", "fine"), message("b", "\ud800")], "")).rejects.toMatchObject(
      { kind: "rejected" },
    );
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
      await expect(destination.append(session, [message("b", "x")], "")).rejects.toMatchObject({ kind: "rejected" });
      expect(await destination.open(session.id)).toEqual(session);
      expect(await destination.read(session, 0)).toMatchObject({
        live: "torn",
        archives: [{ rows: [{ messageId: "a" }] }],
      });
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
          memories: [
            { change: "added", uri: expect.stringContaining("memories"), text: "- Wants a test with every fix" },
          ],
        },
        { state: "done", memories: [] },
        { state: "failed", reason: expect.stringContaining("refuses") },
      ]);
    await expect
      .poll(async () => (await destination.search("tests")).map(({ text }) => text).join())
      .toContain("Wants a test");
  });
}
