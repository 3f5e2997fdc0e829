// Tests what each real OpenCode reports about repositories, worktrees, links and forks, and what Keptlog then keeps
// local.

import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { EXTRACTION, startModel } from "../rig/model.ts";
import { makeProject } from "../rig/opencode-home.ts";
import { scratch, until } from "../rig/process.ts";
import { VERSIONS } from "../rig/versions.ts";
import { LONG_TEST } from "../tags.ts";
import { memory, recording } from "./recording.ts";

describe.each([1, 2])("OpenCode %i", (version) => {
  let engine;
  beforeAll(async () => {
    engine = await VERSIONS[version].start(await startModel());
  });
  afterAll(() => engine.stop());

  async function sessionIn(folder) {
    const session = await engine.session(`In ${folder}`, folder);
    await session.say(EXTRACTION.empty);
    return session;
  }

  test(
    "a rule for a repository keeps its worktree and a link to it local, and no other project",
    LONG_TEST,
    async () => {
      const root = makeProject(join(scratch("work"), "acme"), { "web/index.html": "" });
      const [tree, link, plain] = ["fix", "link", "notes"].map((name) => join(scratch("elsewhere"), name));
      execFileSync("git", ["worktree", "add", tree], { cwd: root, stdio: "ignore" });
      symlinkSync(root, link);
      mkdirSync(plain);
      const k = await recording(engine);
      await k.commands.saveSettings({ localProjects: ["acme"] });
      for (const folder of [join(root, "web"), tree, link])
        expect(await k.deliver(await sessionIn(folder))).toEqual([]);
      expect(await k.deliver(await sessionIn(plain))).toHaveLength(2);

      await k.commands.saveSettings({ localProjects: [], onlyChosen: true, chosenProjects: [root] });
      const [chosen, other] = [await sessionIn(tree), await sessionIn(engine.project)];
      await until("the project", async () => (await k.session(chosen.id))?.counts.pending === 2);
      expect([(await k.deliver(chosen)).length, await k.deliver(other)]).toEqual([2, []]);
      expect((await memory.archived(`oc-${chosen.id}`))[0].peer_id).toBe(root.replace(/\W|_/g, "-"));
    },
  );

  test("a fork of a local session stays local as it goes on", async () => {
    const k = await recording(engine);
    const origin = await sessionIn(engine.project);
    await until("the session", async () => (await k.ids(origin.id)).length === 2);
    await k.commands.keepLocal(origin.id, true);
    const reply = await origin.post("/fork");
    const fork = engine.resume((reply.data ?? reply).id);
    await fork.say("In the fork");
    expect([await k.deliver(fork), (await k.session(fork.id)).keepLocal]).toEqual([[], true]);
  });
});
