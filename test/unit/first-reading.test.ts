// Live work goes on while the companion reads old files, and no file can hold up the others.
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createTimeEstimator } from "../../lib/format/time-left.ts";
import { createFileQueue } from "../../lib/recording/file-queue.ts";
import { parseJson } from "../../lib/sources/parse-json.ts";
import { problemsOf } from "../../lib/status/verdict.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { following } from "../fakes/following.ts";
import { asLines, claudeSession, importBytes, outlineOf } from "../fakes/jsonl-files.ts";
import { INSTALLED, stepped } from "../fakes/stepped.ts";

const DAY = 86_400_000;
const fileOf = (session, more) => ({ format: "claude-code", path: `projects/-garden/${session.id}.jsonl`, ...more });

/** A background whose companion is off, with a backlog of sessions from earlier days. */
async function withBacklog(count, options) {
  const k = await following({ isOn: false, ...options });
  for (let i = 0; i < count; i++) {
    const modified = INSTALLED - (i + 1) * DAY;
    const session = claudeSession({ now: () => modified });
    k.home.write(fileOf(session, { modified }), session.turn(`Old ${i}`));
  }
  k.isOn = true;
  k.steps = async (steps) => {
    for (let i = 0; i < steps; i++) await k.step();
  };
  return k;
}

const sentences = async (k) => problemsOf(await readOverview(k.db)).map(({ sentence }) => sentence);

test("a new session is delivered during the first reading, which shows its progress", async () => {
  const k = await withBacklog(80);
  await k.steps(2);
  const live = k.claude().turn("New");
  await k.steps(2);
  await k.flush(live.id);
  await k.steps(2);
  expect([k.sent(live), (await k.db.sessions.count()) < 10]).toEqual([["New", "Noted."], true]);
  expect(await sentences(k)).toContainEqual(expect.stringMatching(/over 60 files to go, about \d+ (s|min) left/));
});

test.each([
  [
    "sent to the background",
    (k) => k.claude("/home/dev/secret").turn("Private"),
    (origin) => origin.sendToBackground(),
  ],
  ["forked with new times", (k) => k.codex("/home/dev/secret").turn("Private"), (origin) => origin.fork()],
  [
    "imported by another agent",
    (k) => k.claude("/home/dev/secret").turn("Private"),
    (origin) => origin.importIntoCodex(),
  ],
])("a session that was %s waits for its unread origin", async (_, begin, copyOf) => {
  const k = await withBacklog(5);
  await k.step();
  k.isOn = false;
  const origin = begin(k);
  k.wait(DAY);
  // These are read before the origin.
  for (let i = 0; i < 5; i++) k.claude().turn(`Later ${i}`);
  await k.step();
  k.wait(DAY);
  k.isOn = true;
  await k.step();
  const copy = copyOf(origin).turn("Go on");
  const isWaiting = async () => (await k.session(copy.id))?.unreadSince !== undefined;
  await k.steps(2);
  expect([await isWaiting(), await k.session(origin.id)]).toEqual([true, undefined]);
  await k.follow();
  expect([await isWaiting(), (await k.session(copy.id)).origins]).toEqual([false, [origin.id]]);
});

test("a private session that goes on in a new file waits for its old one", async () => {
  const k = await withBacklog(5, { settings: { localProjects: ["/home/dev/secret"] } });
  await k.step();
  k.isOn = false;
  const first = k.codex("/home/dev/secret").turn("Private");
  k.wait(DAY);
  for (let i = 0; i < 5; i++) k.claude().turn(`Later ${i}`);
  await k.step();
  k.wait(DAY);
  k.isOn = true;
  await k.step();
  k.codex("/home/dev/garden", { id: first.id, history_base: { end_ordinal_exclusive: 99 } }).turn("Follow-up");
  await k.steps(2);
  await k.flush(first.id);
  await k.deliverAll();
  expect([(await k.messages(first.id)).length, k.sent(first)]).toEqual([4, []]);
});

test("while 40 files keep growing, another is recorded and delivered, and the backlog shrinks", async () => {
  const k = await withBacklog(6);
  await k.step();
  const busy = Array.from({ length: 40 }, () => k.claude());
  const grow = () => busy.map((session) => session.ask("More"));
  grow();
  const quiet = k.claude().turn("Me too");
  for (let round = 0; round < 6; round++) {
    grow();
    await k.steps(20);
  }
  await k.flush(quiet.id);
  expect([k.sent(quiet), await k.db.sessions.count()]).toEqual([["Me too", "Noted."], 47]);
});

test("every queued file gets a turn, however the others change", () => {
  const listed = (n, stamp) => ({ format: "f", path: String(n), kind: "transcripts", modified: n, stamp });
  const changes = fc.array(fc.uniqueArray(fc.nat(29)), { minLength: 1 });
  const property = fc.property(changes, fc.nat(5), (rounds, backlog) => {
    const queue = createFileQueue(new Set());
    queue.add(
      Array.from({ length: backlog }, (_, n) => listed(100 + n, "old")),
      false,
    );
    queue.add(
      [...rounds[0], 99].map((n) => listed(n, "new")),
      true,
    );
    const read = new Set();
    for (let turn = 0; turn < 60; turn++) {
      queue.add(
        rounds[turn % rounds.length].map((n) => listed(n, String(turn))),
        true,
      );
      const file = queue.next(0);
      if (file) queue.done(file);
      read.add(file?.path);
    }
    expect([read.has("99"), queue.size().backlog, queue.backlogWork().left]).toEqual([true, 0, 0]);
  });
  fc.assert(property);
});

test("the time left follows the recent rate, and is not guessed too early", () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 1000 }),
    fc.integer({ min: 120, max: 9000 }),
    (rate, seconds) => {
      const estimate = createTimeEstimator();
      expect(estimate(0, rate * seconds, 0)).toBeUndefined();
      // The first minutes were ten times as slow.
      for (let at = 1; at < 300; at++) estimate(at < 200 ? (at * rate) / 10 : (at - 180) * rate, 0, at * 1000);
      expect(Math.abs(estimate(120 * rate, rate * seconds, 300_000) - seconds * 1000)).toBeLessThanOrEqual(30_000);
    },
  );
  fc.assert(property);
});

/** A Zstandard frame whose blocks each repeat one byte 131,072 times. */
function zstandardBomb(byte, blocks) {
  const block = (isLast) => [2 + Number(isLast), 0, 16, byte];
  const body = Array.from({ length: blocks }, (_, i) => block(i === blocks - 1));
  return Uint8Array.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, ...body.flat()]);
}

test.each([
  ["4 GiB of spaces", () => zstandardBomb(32, 32_768), ".zst", /unpacks to over 1,100 times its size/],
  ["4 GiB of empty lines", () => zstandardBomb(10, 32_768), ".zst", /over 100,000 lines that are empty or damaged/],
  [
    "millions of tiny records",
    () => gzipSync("{}\n".repeat(3e6)),
    ".gz",
    /over 100,000 lines that are empty or damaged/,
  ],
])("a file that unpacks to %s is refused by name, and the next file is read", async (_, bytes, ending, why) => {
  const k = await following();
  const { path, format } = fileOf(claudeSession());
  k.home.write({ format, path: path + ending }, bytes());
  const next = k.claude().turn("Next");
  await k.deliverAll();
  expect(k.sent(next)).toEqual(["Next", "Noted."]);
  await k.follow();
  expect(k.codes().filter((code) => code === "journal.unread")).toHaveLength(1);
  expect((await readOverview(k.db)).companion.unread).toMatch(why);
  expect((await readOverview(k.db)).companion.unread).toContain(path);
});

test("an import keeps what comes before endless empty lines, and says why it stopped", async () => {
  const [k, session] = [await stepped(), claudeSession()];
  await expect(importBytes(k, session.turn("Kept") + "\n".repeat(5e6))).rejects.toThrow(
    /lines that are empty or damaged/,
  );
  expect(await outlineOf(k, session.id)).toEqual(["user | Kept", "assistant | Noted."]);
  await expect(importBytes(k, zstandardBomb(32, 32_768))).rejects.toThrow(/unpacks to over/);
});

test("a tool's input that is 30,000 levels deep is kept, with its deepest part as text, and delivered", async () => {
  const k = await following();
  const session = claudeSession({ now: k.now });
  const deep = `${'{"in":['.repeat(15_000)}"the bottom"${"]}".repeat(15_000)}`;
  const lines = [
    session.user("Dig"),
    session.answer([{ type: "tool_use", id: "toolu_1", name: "Dig", input: "DEEP" }]),
    session.user([{ type: "tool_result", tool_use_id: "toolu_1", content: "Dug" }]),
  ];
  k.home.write(fileOf(session), asLines(lines).replace('"DEEP"', deep) + session.turn("After"));
  await k.deliverAll();
  expect(k.sent(session)).toEqual(["Dig", "Dig: Dug", "After", "Noted."]);
  expect(JSON.stringify(await k.full(session.id))).toContain("the bottom");
});

test("JSON of any depth parses to the same value, once its quoted part is parsed too", () => {
  const property = fc.property(fc.json(), fc.integer({ min: 480, max: 520 }), (inner, depth) => {
    let [value, levels] = [parseJson(`{"a]\\"":[${"[".repeat(depth)}${inner}${"]".repeat(depth)}]}`)['a]"'], 2];
    for (let i = 0; i <= depth; i++, levels++) {
      expect(typeof value).toBe(levels === 501 ? "string" : "object");
      [value] = levels === 501 ? JSON.parse(value) : value;
    }
    if (depth < 485 || depth > 499) expect(value).toEqual(JSON.parse(inner));
  });
  fc.assert(property, { numRuns: 30 });
});
