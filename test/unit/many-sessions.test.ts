// Commands that concern many sessions return at once, and go on in the background with progress.
import { expect, test } from "vitest";
import { errorMessage } from "../../lib/connection/failure.ts";
import { problemsOf } from "../../lib/status/verdict.ts";
import { readTotals } from "../../lib/store/core/meta.ts";
import { readOverview } from "../../lib/store/status/overview.ts";
import { following } from "../fakes/following.ts";
import { LOGIN } from "../fakes/stepped.ts";

async function withSessions(count) {
  const k = await following();
  k.sessions = Array.from({ length: count }, (_, i) => k.claude().turn(`Question ${i}`));
  k.ids = k.sessions.map(({ id }) => id);
  await k.follow();
  k.said = async () =>
    problemsOf(await readOverview(k.db))
      .map(({ sentence }) => sentence)
      .join("\n");
  return k;
}

test("a new rule covers every session at once, while their states are updated in batches, across a restart", async () => {
  const k = await withSessions(230);
  await k.commands.flush();
  await k.commands.saveSettings({ localProjects: ["/home/dev/garden"] });
  expect(await readTotals(k.db)).toMatchObject({ local: 200, pending: 260 });
  await k.updateStates();
  await k.updateStates();
  expect(await k.said()).toMatch(/Applying your settings: 30 sessions to go/);
  k.restart();
  // Delivery runs before the update has ended.
  k.wait(10_000);
  await k.plan();
  await k.drain("oldest");
  await k.run();
  expect([await readTotals(k.db), k.requested().includes("Question")]).toMatchObject([
    { local: 460, pending: 0 },
    false,
  ]);
  expect(await k.said()).not.toMatch(/Applying/);
});

test("a rule that is taken away before it was applied everywhere leaves no session behind", async () => {
  const k = await withSessions(220);
  while ((await k.updateStates()) === 0);
  await k.commands.saveSettings({ localProjects: ["/home/dev/garden"] });
  await k.updateStates();
  await k.updateStates();
  await k.commands.saveSettings({ localProjects: [] });
  while ((await k.updateStates()) === 0);
  expect(await readTotals(k.db)).toMatchObject({ local: 0, pending: 440 });
});

test("deleting many goes on after a restart, sends none of them meanwhile, and can be stopped", async () => {
  const k = await withSessions(65);
  await k.deliverAll();
  const unsent = k.claude().turn("Unsent");
  await k.follow();
  await k.commands.startDeleting([...k.ids, unsent.id], false);
  await k.deleteStep();
  await k.flush(unsent.id);
  expect([k.sent(unsent), await k.said()]).toEqual([[], expect.stringContaining("Deleting: 41 sessions to go")]);
  k.restart();
  await k.deleteStep();
  await k.commands.stopDeleting();
  expect([await k.deleteStep(), await k.db.sessions.count()]).toEqual([Infinity, 16]);
  await k.run(20_000);
  expect([await k.said(), k.sent(unsent)]).toEqual([expect.not.stringMatching(/Deleting/), ["Unsent", "Noted."]]);
});

test("sessions that are also to go from the server stay until that server has deleted them", async () => {
  const k = await withSessions(12);
  await k.deliverAll();
  await k.commands.startDeleting(k.ids, true);
  const onlyHere = k.claude().turn("Behind them");
  await k.follow();
  await k.commands.startDeleting([onlyHere.id], false);
  await k.commands.disconnectMemory();
  // Each failure takes longer than the wait before its retry.
  for (let step = 0; step < 13; step++) await k.deleteStep().then(() => k.wait(45_000));
  expect([await k.db.sessions.count(), await k.said()]).toEqual([
    12,
    expect.stringMatching(/12 sessions have not been deleted yet.*no longer connected/),
  ]);
  await k.commands.connectMemory(LOGIN);
  k.wait(60_000);
  while ((await k.deleteStep()) === 0);
  expect([await k.db.sessions.count(), k.sessions.flatMap(k.sent)]).toEqual([0, []]);
});

test("a full disk is named with its remedy, however the browser words it, and a server's quota is not mistaken for it", () => {
  const errors = [
    new DOMException("", "QuotaExceededError"),
    Object.assign(new Error("QuotaExceededError \n QuotaExceededError"), { name: "AbortError" }),
    new DOMException("IO error: FILE_ERROR_NO_SPACE", "UnknownError"),
    Object.assign(new Error("1 of 1 operations failed. Errors: AbortError: The transaction was aborted"), {
      name: "BulkError",
    }),
  ];
  for (const error of errors) expect(errorMessage(error)).toMatch(/^The .*disk is full.*Free some disk space\.$/);
  expect(errorMessage(new Error("QuotaExceededError from the model"))).toBe("QuotaExceededError from the model");
});
