// Importing the agents' own folders, with no companion installed.

import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeSession, JSONL_FIXTURES } from "../fakes/jsonl-files.ts";
import { violations } from "../rig/appearance.ts";
import { choose, chooseFolder, control, drop, text } from "../rig/page.ts";
import { scratch } from "../rig/process.ts";
import { LONG_TEST } from "../tags.ts";
import { inEachBrowser, launchForTest } from "./browsers.ts";

inEachBrowser("importing with nothing installed", (name) => {
  test("takes files, and of a whole folder opens only the transcripts and their titles", async () => {
    const ext = await launchForTest(name);
    const home = scratch("home");
    cpSync(`${JSONL_FIXTURES}/claude-code/subagent`, join(home, ".claude/projects/-garden"), { recursive: true });
    // A valid transcript, placed in files that the import must not open.
    const [decoy] = readdirSync(`${JSONL_FIXTURES}/claude-code/plain`).map((file) =>
      readFileSync(`${JSONL_FIXTURES}/claude-code/plain/${file}`),
    );
    mkdirSync(join(home, ".claude/debug"));
    for (const path of [".credentials.json", "history.jsonl", "debug/log.jsonl"])
      writeFileSync(join(home, ".claude", path), decoy);
    const page = await ext.open("sessions.html#/import");
    await chooseFolder(page, join(home, ".claude"), name);
    await expect
      .poll(() => text(page, ".import"))
      .toMatch(/3 files imported\..*3 other files.*2 sessions: 6 messages imported/);

    const rewind = readdirSync(`${JSONL_FIXTURES}/codex/rewind`).map(
      (file) => `${JSONL_FIXTURES}/codex/rewind/${file}`,
    );
    await choose(page, rewind.reverse());
    await expect.poll(() => text(page, ".import")).toContain("6 files imported.");
    expect((await ext.rows("sessions")).map(({ about }) => about.title).sort()).toEqual([
      "Ask a scout about the garden.",
      "Count beds",
      "Herbs",
    ]);
    expect(await violations(ext, page)).toEqual([]);
  });
});

test(
  "a folder dropped in Chromium is read past its first hundred entries, and its logins stay unopened",
  LONG_TEST,
  async () => {
    const home = scratch("home");
    const sessions = Array.from({ length: 105 }, () => claudeSession());
    for (const session of sessions) session.write(home, session.turn("Count the beds"));
    // A valid transcript in a credentials file, which the import must not open.
    writeFileSync(join(home, ".claude/.credentials.json"), claudeSession().turn("A login"));
    const ext = await launchForTest("chromium");
    const page = await ext.open("sessions.html#/import");
    await control(page, "Choose a folder");
    await drop(page, [join(home, ".claude")]);
    await expect.poll(() => text(page, ".import")).toMatch(/105 files imported\..*: 1 other file/);
    expect((await ext.rows("sessions")).map(({ id }) => id).sort()).toEqual(sessions.map(({ id }) => id).sort());
  },
);
