// Tests the real companion as a program: what it installs, which callers it answers, and which files it serves.

import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launcherFor } from "../../companion/install/launcher.ts";
import { registrationsOn } from "../../companion/install/systems.ts";
import { originIn } from "../../companion/locate.ts";
import { TRANSCRIPT_LOCATIONS } from "../../lib/sources/agents.ts";
import { connectCompanion } from "../../lib/sources/jsonl/companion-client.ts";
import { abilitiesHash } from "../../lib/sources/jsonl/companion-protocol.ts";
import { version } from "../../package.json";
import { FIREFOX_ID } from "../../scripts/tools.ts";
import { createFakeHome } from "../fakes/companion.ts";
import { claudeSession } from "../fakes/jsonl-files.ts";
import { companionIn, installCompanion, machineIn, runCompanion, SOME_ID } from "../rig/companion.ts";
import { git, newRepository } from "../rig/jsonl-agents.ts";
import { scratch, until } from "../rig/process.ts";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name).slice(folder.length + 1) : []))
    .sort();

function connect(home, id, started = companionIn(home, id)) {
  const notices = [];
  const companion = connectCompanion(
    started.connector(),
    60_000,
    (notice) => notices.push(notice),
    () => {},
  );
  onTestFinished(() => companion.close());
  return { ...companion, started, notices };
}

test("it installs from its one file, runs with no Node on its PATH, and removes itself", async () => {
  const home = scratch("it's a home");
  expect(await installCompanion(home)).toContain(`Claude Code, in ${join(home, ".claude")}`);
  const companion = connect(home);
  expect(await companion.ask("hello")).toMatchObject({ version, abilities: abilitiesHash(TRANSCRIPT_LOCATIONS) });
  await runCompanion(home, ["uninstall"]);
  expect(filesIn(home)).toEqual([]);
  await until("its end", () => companion.started.child.exitCode !== null);
});

test("a second install adds to the first, and keeps the agents' folders that the shell had named", async () => {
  const [home, codex] = [scratch("home"), scratch("codex")];
  const ids = ["mine@example.org", "{0a1b2c3d-0000-4000-8000-00000000abcd}"];
  await runCompanion(home, ["install", ...ids], { CODEX_HOME: codex });
  const registrations = registrationsOn(machineIn(home), [join(home, "brave")]);
  expect(registrations.filter(({ manifest }) => existsSync(manifest)).map(({ family }) => family)).toEqual(["firefox"]);
  expect(await runCompanion(home, ["install", SOME_ID, "--profile", join(home, "brave")])).toContain(
    `Codex, in ${codex}`,
  );
  const [brave, firefox] = registrations.slice(-2).map(({ manifest }) => JSON.parse(readFileSync(manifest)));
  expect(brave.allowed_origins).toEqual([`chrome-extension://${SOME_ID}/`]);
  expect(firefox.allowed_extensions).toEqual([FIREFOX_ID, ...ids]);
  await expect(runCompanion(home, ["install", "*"])).rejects.toThrow("is not the id of Keptlog");
});

test("it keeps a backup's files inside the backup's folder", async () => {
  const home = scratch("home");
  await installCompanion(home);
  const { ask } = connect(home);
  await expect(ask("openBackup", "../outside")).rejects.toThrow("not the name of a backup");
  await ask("openBackup", "own");
  for (const path of ["../other/settings.jsonl.gz", "..\\settings.jsonl.gz", "/etc/a.jsonl.gz", "launch.sh"])
    for (const [request, ...args] of [
      ["readBackupFile", 0],
      ["writeBackupFile", 0, "", true],
      ["removeBackupArchives"],
    ])
      await expect(ask(request, { backup: "own", path }, ...args)).rejects.toThrow("not a file of a backup");
});

test("on macOS and Windows it goes where their browsers look", () => {
  const places = (platform, home, env = {}) =>
    registrationsOn({ platform, home, env }).map(({ key, manifest }) => key ?? posix.dirname(manifest));
  expect(places("darwin", "/Users/a")).toEqual(
    ["Google/Chrome", "Chromium", "Mozilla"].map(
      (own) => `/Users/a/Library/Application Support/${own}/NativeMessagingHosts`,
    ),
  );
  expect(places("win32", "C:\\Users\\a")).toEqual(
    ["Google\\Chrome", "Chromium", "Mozilla"].map(
      (own) => `HKCU\\Software\\${own}\\NativeMessagingHosts\\keptlog.companion`,
    ),
  );
  expect(launcherFor("win32", "C:\\100% node.exe", "C:\\c.mjs").script).toContain(
    '"C:\\100%% node.exe" "C:\\c.mjs" serve %*',
  );
});

test("it answers no other extension", async () => {
  const home = scratch("home");
  await installCompanion(home);
  await expect(connect(home, "p".repeat(32)).ask("hello")).rejects.toThrow("exited");
});

test("it tells of and gives out only the files on the list, and no link", async () => {
  const home = scratch("home");
  await installCompanion(home);
  const [session, linked, inLinked] = [claudeSession(), claudeSession(), claudeSession()];
  const folder = dirname(session.write(home, session.turn("Hello")));
  const login = join(home, ".claude/.credentials.json");
  for (const path of [login, join(folder, "notes.jsonl"), join(home, `${inLinked.id}.jsonl`)])
    writeFileSync(path, "{}\n");
  symlinkSync(login, join(folder, `${linked.id}.jsonl`));
  symlinkSync(home, join(folder, "../linked"));
  const companion = connect(home);
  await companion.ask("hello");
  await until("the listing", () => companion.notices.some(({ notice }) => notice === "listed"));
  const own = `projects/-home-dev-garden/${session.id}.jsonl`;
  expect(companion.notices.flatMap(({ files = [] }) => files.map(({ path }) => path))).toEqual([own]);
  const read = (path) => companion.ask("read", { format: "claude-code", path }, { offset: 0 });
  expect(atob((await read(own)).bytes)).toContain("Hello");
  for (const path of [
    ".credentials.json",
    login,
    "sessions/1.json",
    "projects/-home-dev-garden/notes.jsonl",
    `projects/../${inLinked.id}.jsonl`,
    `projects/..\\../${inLinked.id}.jsonl`,
    `projects/-home-dev-garden/${linked.id}.jsonl`,
    `projects/linked/${inLinked.id}.jsonl`,
  ])
    await expect(read(path), path).rejects.toThrow(/not a transcript|link/);
});

test("it finds a folder's real path, repository and origin, as Git does", async () => {
  const home = realpathSync.native(scratch("home"));
  await installCompanion(home);
  const root = newRepository(join(home, "shop"), "https://dev:hunter2@Example.com:8443/Acme/shop.git");
  const [worktree, link, inner] = [join(home, "fix"), join(home, "link"), join(root, "src")];
  git(root, "worktree", "add", worktree);
  mkdirSync(inner);
  symlinkSync(inner, link);
  const found = await connect(home).ask("locate", [link, worktree, join(root, "deleted"), home, "C:\\shop"]);
  const repository = (folder) => ({
    root,
    checkout: resolve(git(folder, "rev-parse", "--show-toplevel").trim()),
    origin: "example.com/acme/shop",
  });
  expect(found.map(({ isGone }) => isGone)).toEqual([false, false, true, false, true]);
  expect(found.map(({ isGone: _, ...rest }) => rest)).toEqual([
    { folder: link, real: inner, repository: repository(link) },
    { folder: worktree, real: worktree, repository: repository(worktree) },
    { folder: join(root, "deleted"), real: join(root, "deleted"), repository: repository(root) },
    { folder: home, real: home },
    { folder: "C:\\shop", real: "C:\\shop" },
  ]);
});

test.each([
  ["git@github.com:Acme/shop.git", "github.com/acme/shop"],
  ["ssh://git@github.com:22/Acme/shop/", "github.com/acme/shop"],
  ["https://x:p@ss@github.com/acme/shop?token=1", "github.com/acme/shop"],
  ["/srv/git/shop.git", undefined],
  ["file:///srv/git/shop.git", undefined],
  ["C:/git/shop", undefined],
])("the origin %s is %s", (url, origin) => {
  expect(originIn(`[remote "fork"]\n\turl = git@a.org:b/c\n[remote "origin"]\n\turl = ${url}\n`)).toBe(origin);
});

test.each(["real", "fake"])(
  "the %s companion tells of a file, reads on where it stopped, and notices a rewrite and a removal",
  async (kind) => {
    const [session, home, fake] = [claudeSession(), scratch("home"), createFakeHome(Date.now)];
    const name = { format: "claude-code", path: `projects/-home-dev-garden/${session.id}.jsonl` };
    const writeReal = (text) => (text ? session.write(home, text) : rmSync(join(home, ".claude", name.path)));
    const write = kind === "real" ? writeReal : (text) => fake.write(name, text);
    if (kind === "real") await installCompanion(home);
    write("one\n");
    const { ask, notices } = connect(home, undefined, kind === "real" ? undefined : fake.companion());
    const stamps = () => notices.flatMap(({ files = [] }) => files).map(({ stamp }) => stamp);
    await ask("hello");
    await until("the listing", () => notices.some(({ notice }) => notice === "listed"));
    expect(notices[0].files).toMatchObject([{ ...name, kind: "transcripts", stamp: expect.any(String) }]);
    const { next } = await ask("read", name, { offset: 0 });
    write("one\ntwo\n");
    await until("the change", () => new Set(stamps()).size > 1);
    expect(await ask("read", name, next)).toMatchObject({ bytes: btoa("two\n"), next: { offset: 8 }, atEnd: true });
    write("six\ntwo\n");
    expect(await ask("read", name, next)).toBe("rewritten");
    write();
    await until("the removal", () => stamps().at(-1) === undefined);
    expect(await ask("read", name, next)).toBe("gone");
  },
);
