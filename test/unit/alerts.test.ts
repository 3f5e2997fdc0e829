import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BACKUP_VERSION } from "../../lib/data/model/backup-format.ts";
import { LOG_CODES } from "../../lib/log/codes.ts";
import { DEFAULT_ENGINE } from "../../lib/settings/settings.ts";
import { sourceOf } from "../../lib/sources/registry.ts";
import { ALERT_KINDS } from "../../lib/status/alerts/alert.ts";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { badgeOf } from "../../lib/status/badge.ts";
import { diagnostics } from "../../lib/status/diagnostics.ts";
import { verdictAttribute } from "../../lib/status/problem.ts";
import { verdictOf } from "../../lib/status/verdict.ts";
import { readOverview, readUnflushed } from "../../lib/store/status/overview.ts";
import { delivering } from "../fakes/delivering.ts";
import { backupOf, restore } from "../fakes/files.ts";
import { running } from "../fakes/running.ts";
import { LOGIN, stepped } from "../fakes/stepped.ts";
import {
  conversation,
  delta,
  event,
  newId,
  partEvent,
  sessionEvents,
  status,
  streaming,
} from "../fakes/transcripts.ts";
import { BROWSER } from "../remedies/browser.ts";
import { COMPANION } from "../remedies/companion.ts";
import { DELIVERY } from "../remedies/delivery.ts";
import { EITHER_ENGINE, ENGINE_1, ENGINE_2 } from "../remedies/engines.ts";
import { MEMORIES } from "../remedies/memories.ts";
import { PRIVACY } from "../remedies/privacy.ts";
import { RUNS } from "../remedies/runs.ts";
import { EXTRACTION } from "../rig/model.ts";
import { slowRuns } from "../tags.ts";

const asks = (sessionID, id = newId("per"), command = "rm -rf dist") =>
  event("permission.asked", { sessionID, id, permission: "bash", patterns: [command] });
const replied = (sessionID, requestID) => event("permission.replied", { sessionID, requestID, reply: "once" });
const fails = (sessionID, message = "Invalid key", name = "APIError") =>
  event("session.error", { sessionID, error: { name, data: { message } } });
const alerts = async (k) => activeAlerts(await readOverview(k.db));

test("each log code and each kind of alert has a scenario that brings it about, and the manual lists each kind", () => {
  const scenarios = [
    ...RUNS,
    ...EITHER_ENGINE,
    ...ENGINE_1,
    ...ENGINE_2,
    ...DELIVERY,
    ...MEMORIES,
    ...BROWSER,
    ...PRIVACY,
    ...COMPANION,
  ];
  expect(new Set(scenarios.flatMap(({ codes = {} }) => Object.keys(codes)))).toEqual(new Set(Object.keys(LOG_CODES)));
  expect(new Set(scenarios.flatMap(({ alerts: kinds = [] }) => kinds))).toEqual(new Set(Object.keys(ALERT_KINDS)));
  const listed = [
    ...readFileSync("docs/reference/status.md", "utf8").matchAll(/^\| `([a-z-]+)` \| .* \| (yes)? ?\|$/gm),
  ];
  expect(listed.map(([, kind, stalls]) => [kind, !!stalls])).toEqual(
    Object.entries(ALERT_KINDS).map(([kind, { stalls }]) => [kind, stalls]),
  );
});

test("whatever a run does, the list holds just what is open, and the verdict and the badge agree with it", async () => {
  const actions = fc.array(fc.constantFrom("ask", "reply", "fail", "abort", "idle", "answer", "dismiss", "restart"), {
    maxLength: 12,
  });
  const property = fc.asyncProperty(actions, async (all) => {
    const k = await delivering(1);
    await k.run(0);
    let [open, isFailed, isBusy, failures] = [[], false, false, 0];
    const dismissed = new Set();
    const does = {
      async ask() {
        open.push(newId("per"));
        isBusy = true;
        await k.record(status(k.id, "busy"), asks(k.id, open.at(-1)));
      },
      reply: () => k.record(replied(k.id, open.shift() ?? "per_none")),
      async fail() {
        isFailed = true;
        await k.record(fails(k.id, `Failure ${++failures}`));
      },
      abort: () => k.record(fails(k.id, "Aborted", "MessageAbortedError")),
      async idle() {
        [open, isBusy] = [[], false];
        await k.record(status(k.id, "idle"));
      },
      async answer() {
        isFailed = false;
        await k.turn("More", "Yes");
      },
      async dismiss() {
        for (const id of open) dismissed.add(id);
        isFailed &&= isBusy;
        await k.commands.dismiss((await alerts(k)).map(({ key }) => key));
      },
      async restart() {
        isBusy = false;
        k.restart();
        await k.write();
      },
    };
    for (const action of all) {
      await does[action]();
      const overview = await readOverview(k.db);
      const expected = [
        ...open.flatMap((id) => (dismissed.has(id) ? [] : "permission")),
        ...(isFailed && !isBusy ? ["run-failed"] : []),
      ];
      expect(activeAlerts(overview).map(({ kind }) => kind)).toEqual(expected);
      expect([verdictAttribute(verdictOf(overview)) !== "ok", badgeOf(overview).text.startsWith("!")]).toEqual(
        Array(2).fill(expected.length > 0),
      );
    }
  });
  await fc.assert(property, slowRuns(40));
});

test("retrying needs the user from the third attempt, and no longer once the answer comes", async () => {
  const k = await delivering(1);
  for (const attempt of [1, 2, 3]) {
    await k.record(
      status(k.id, "retry", { attempt, message: "Overloaded", next: k.now() + 1000 }),
      status(k.id, "busy"),
    );
    expect(await alerts(k)).toHaveLength(attempt < 3 ? 0 : 1);
  }
  await k.turn("Go on", "At last");
  expect(await alerts(k)).toEqual([]);
});

test("a provider that keeps breaking off is one item, which stays dismissed", async () => {
  const k = await delivering(1);
  const { start, part } = streaming(k.recorded.messages[0], k.now());
  const retry = (attempt) => k.record(status(k.id, "retry", { attempt, message: "Connection reset" }));
  await k.record(...start);
  await retry(3);
  await k.commands.dismiss([(await alerts(k))[0].key]);
  await k.record(partEvent({ ...part, id: newId("prt") }));
  await retry(4);
  expect(await alerts(k)).toEqual([]);
});

test("of two errors for one prompt, the first is shown", async () => {
  const k = await delivering(1);
  await k.record(fails(k.id, "Model not found"), fails(k.id, "at <anonymous>"));
  expect(await alerts(k)).toMatchObject([{ what: "the run failed: Model not found" }]);
});

test("a message that the engine gives malformed is told once", async () => {
  const k = await delivering(1);
  k.engine.sessions.get(k.id).messages.get(k.ids[0]).info = { id: k.ids[0], time: { created: 1 } };
  await k.flush(k.id);
  expect(await alerts(k)).toMatchObject([{ kind: "unrecordable" }]);
  await k.commands.dismiss([(await alerts(k))[0].key]);
  await k.catchUp();
  expect(await alerts(k)).toEqual([]);
});

test.each([
  ["an earlier release", undefined, 1],
  ["one that had dismissed it", null, 0],
])("a failed extraction in a backup of %s", async (_, failedAt, shown) => {
  const k = await delivering(1, () => [EXTRACTION.fails, "Yes"]);
  await k.flush(k.id, 20_000);
  await k.db.commits.toCollection().modify({ failedAt });
  const restored = await stepped({ connected: false });
  const text = String(gunzipSync(await (await backupOf(k)).arrayBuffer()));
  await restore(restored, new Blob([gzipSync(text.replace(`"version":${BACKUP_VERSION}`, '"version":4'))]));
  expect(await alerts(restored)).toHaveLength(shown);
});

test("a subagent's wait is its parent's, and its failure is left to the agent", async () => {
  const k = await delivering(1);
  const child = conversation(k.now(), 1, { parentID: k.id, title: "Explore" });
  await k.record(...sessionEvents(child), fails(child.info.id), asks(child.info.id));
  expect(await alerts(k)).toMatchObject([{ kind: "permission", subject: "A session › Explore" }]);
});

test("a failed extraction stays after a later one has gone well, and a new failure is shown though the last was dismissed", async () => {
  const k = await delivering(1, () => [EXTRACTION.fails, "Yes"]);
  await k.flush(k.id, 20_000);
  for (const [said, left] of [
    [EXTRACTION.empty, 1],
    [EXTRACTION.fails, 1],
    [EXTRACTION.empty, 0],
  ]) {
    await k.turn(said, "Yes");
    await k.flush(k.id, 20_000);
    expect(await alerts(k)).toHaveLength(left);
    await k.commands.dismiss((await alerts(k)).map(({ key }) => key));
    expect((await k.verdict()).level).toBe("ok");
  }
});

test("an older web UI is linked by its folder", () => {
  const { tabOf } = sourceOf().server;
  expect(tabOf({ url: DEFAULT_ENGINE, version: "1.15.3" }, "ses_1", "/home/dev/café?")).toBe(
    `${DEFAULT_ENGINE}/${Buffer.from("/home/dev/café?").toString("base64url")}/session/ses_1`,
  );
});

test("diagnostics tell what needs the user, and nothing of what was said or where", async () => {
  const k = await stepped();
  const session = conversation(k.now(), 1, { title: "PRIVATE", directory: "/PRIVATE" }, () => [
    `PRIVATE ${EXTRACTION.fails}`,
    "PRIVATE",
  ]);
  const { id } = session.info;
  await k.record(...sessionEvents(session), asks(id, "per_PRIVATE", "PRIVATE"), fails(id, "PRIVATE"));
  await k.commands.saveSettings({ savedFilters: [{ name: "PRIVATE", query: "q=PRIVATE" }] });
  await k.flush(id, 20_000);
  const report = diagnostics(
    await readOverview(k.db),
    {},
    k.logs.map((entry) => ({ ...entry, time: 0, count: 1 })),
  );
  expect(JSON.parse(report)).toMatchObject({ verdict: "error", needs: { length: 2 } });
  expect(report).not.toMatch(/private|ses_|msg_/i);
});

test("notifications are off until asked for, masked, told once across restarts, taken away, and gathered when many", async () => {
  const first = await running();
  const { db, engine } = first;
  await first.commands.connectMemory(LOGIN);
  const session = conversation(Date.now(), 1);
  const { id } = session.info;
  engine.emit(...sessionEvents(session), status(id, "busy"), asks(id, "per_1", `curl -H ghp_${"a1B2".repeat(9)}`));
  await expect.poll(() => first.badges.at(-1).text).toBe("!2");
  expect(first.notes).toEqual([]);
  await first.commands.saveSettings({ notify: true });
  await expect
    .poll(() => first.notes)
    .toMatchObject([
      {
        news: [
          { title: "A session", message: expect.stringMatching(/curl -H <masked>$/), url: expect.stringContaining(id) },
        ],
      },
    ]);
  first.stop();

  const { notes, badges } = await running({ db, engine });
  await expect.poll(() => badges.at(-1)?.text).toBe("!2");
  await expect.poll(() => notes).toMatchObject([{ news: [] }]);
  engine.emit(replied(id, "per_1"));
  await expect.poll(() => notes[1]).toEqual({ news: [], activeKeys: [] });
  engine.emit(...[1, 2, 3, 4].map(() => asks(id)));
  await expect.poll(() => notes.at(-1).news).toMatchObject([{ title: "4 things need you" }]);
});

test("an answer that is sent as it stands does not wait for a read that its dead engine cannot give", async () => {
  const k = await delivering(1);
  const { start, part } = streaming(k.recorded.messages[0], k.now());
  k.restart();
  await k.record(...start, delta(part, "Half"));
  await k.engineIs("down");
  await k.flush(k.id);
  expect([k.archivedIds(), await readUnflushed(k.db)]).toMatchObject([[], [{ isCutOff: true }]]);
  await k.commands.sendUnfinished(k.id);
  await k.run();
  expect([k.archivedTexts().at(-1), await readUnflushed(k.db)]).toEqual(["Half", []]);
});
