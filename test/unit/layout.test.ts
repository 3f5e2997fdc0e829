// The linter holds the layout. These check that it would notice a breach, on scratch files under its real settings.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ROOT } from "../../scripts/tools.ts";
import { scratch } from "../rig/process.ts";

const importing = (path) => `import { thing } from "${path}";\n\nexport const used = thing;\n`;
const calling = (call) => `export const run = (db, ctx) => [db, ctx, ${call}];\n`;
const FOLDERS = readdirSync("lib");
const others = (...but) => FOLDERS.filter((folder) => !but.includes(folder));

/** What is wrong, where, and the code. */
const BREACHES = [
  ...others("store").map((folder) => ["Dexie", `lib/${folder}`, importing("dexie")]),
  ...others("store").map((folder) => ["a query", `lib/${folder}`, calling("db.sessions.toArray()")]),
  ...others("sources").map((folder) => ["OpenCode 1", `lib/${folder}`, importing("../sources/opencode-1/shapes")]),
  ...others("destinations").map((folder) => [
    "OpenViking",
    `lib/${folder}`,
    importing("../destinations/openviking/rows"),
  ]),
  ["OpenCode 1", "lib/sources", importing("./opencode-1/shapes")],
  ["OpenCode 1", "lib/sources/another", importing("../opencode-1/shapes")],
  ["OpenCode 1", "lib/store/draft", importing("../../sources/opencode-1/shapes")],
  ["OpenCode 1", "components/transcript", importing("../../lib/sources/opencode/v1/shapes")],
  ["OpenViking", "entrypoints", importing("../lib/destinations/openviking/client")],
  ["the store", "lib/sources/another", importing("../../store/edit")],
  ["the store", "components/transcript", importing("../../lib/store/core/messages")],
  ["another folder", "lib/transcript", importing("../format/plural")],
  ["delivery", "lib/recording", importing("../delivery/plan")],
  ["recording", "lib/delivery", importing("../recording/read-session")],
  ["a query through a context", "lib/delivery", calling("ctx.db.outbox.clear()")],
  ["a write to the outbox", "lib/store", calling("db.outbox.delete(1)")],
];
const ALLOWED = [
  ["Dexie", "lib/store", importing("dexie")],
  ["the outbox in a transaction's scope", "lib/store", calling('db.transaction("r", db.outbox)')],
  ["the registry", "lib/recording", importing("../sources/registry")],
  ["the source's interface", "lib/sources/another", importing("../source")],
];

const fileOf = (sample) => `${sample[1]}/sample-${[...BREACHES, ...ALLOWED].indexOf(sample)}.ts`;
let refused;
beforeAll(() => {
  const folder = scratch("layout");
  for (const name of ["biome.json", "lint"]) cpSync(name, join(folder, name), { recursive: true });
  for (const sample of [...BREACHES, ...ALLOWED]) {
    mkdirSync(dirname(join(folder, fileOf(sample))), { recursive: true });
    writeFileSync(join(folder, fileOf(sample)), sample[2]);
  }
  const biome = [
    join(ROOT, "node_modules/@biomejs/biome/bin/biome"),
    "lint",
    "--vcs-enabled=false",
    "--reporter=github",
    "--max-diagnostics=none",
  ];
  const { stdout } = spawnSync(process.execPath, biome, { cwd: folder, encoding: "utf8" });
  refused = [...stdout.matchAll(/title=(?:plugin|lint\/style\/noRestrictedImports),file=([^,]+)/g)].map(
    ([, file]) => file,
  );
});

const isRefused = (sample) => refused.some((file) => file.endsWith(fileOf(sample)));
const named = ([what, folder]) => `${what} in ${folder}`;

test("the linter refuses what the layout forbids", () => {
  expect(BREACHES.filter((sample) => !isRefused(sample)).map(named)).toEqual([]);
});

test("the linter passes what the layout allows", () => {
  expect(ALLOWED.filter(isRefused).map(named)).toEqual([]);
});
