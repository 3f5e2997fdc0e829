// A backup restored into a new install on the same computer, whose companion reads the same files again.
import { expect, test } from "vitest";
import { readConfig } from "../../lib/store/core/meta.ts";
import { backupOf, restore } from "../fakes/files.ts";
import { following } from "../fakes/following.ts";
import { LOGIN, stepped } from "../fakes/stepped.ts";

test.each([
  ["before", true],
  ["after", false],
])(
  "with the companion turned on %s, pending stays pending, deleted stays deleted, and later turns are sent",
  async (_, isOn) => {
    const old = await following();
    const [delivered, deleted, local] = [old.claude(), old.codex(), old.claude()].map((session) =>
      session.turn("First."),
    );
    await old.follow();
    await old.commands.keepLocal(local.id, true);
    await old.commands.deleteSession(deleted.id, false);
    await old.deliverAll();
    const pending = old.codex().turn("Pending.");
    await old.follow();
    const backup = await backupOf(old);
    old.wait(60_000);
    const since = [
      delivered.turn("Since."),
      local.turn("Since."),
      old.claude().turn("New."),
      deleted.fork().turn("Forked."),
    ];
    old.wait(60_000);

    const k = await following({ beside: old, isOn, connected: false });
    await restore(k, backup);
    k.isOn = true;
    await k.commands.connectMemory(LOGIN);
    await k.deliverAll();
    expect([await k.session(deleted.id), await k.alerts()]).toEqual([undefined, []]);
    expect([pending, ...since].map((session) => k.sent(session).filter((text) => text !== "Noted."))).toEqual([
      ["Pending."],
      ["First.", "Since."],
      [],
      ["New."],
      ["Forked."],
    ]);
  },
);

const STRICT = {
  sendSubagents: false,
  sendToolOutput: false,
  paused: true,
  notify: false,
  noticeUnpaired: false,
  wrappers: [{ name: "<a-b>", isTyped: false }],
};
const LAX = {
  sendSubagents: true,
  sendToolOutput: true,
  paused: false,
  notify: true,
  noticeUnpaired: true,
  wrappers: [{ name: "<a-b>", isTyped: true }],
};

test.each([
  ["backup", STRICT, LAX],
  ["browser", LAX, STRICT],
])("each setting is as strict as the %s had it", async (_, theirs, ours) => {
  const k = await stepped({ settings: ours });
  await restore(k, await backupOf(await stepped({ settings: theirs })));
  expect((await readConfig(k.db)).settings).toMatchObject(STRICT);
});
