// `npm run check` enforces the layout. These tests show that it would notice a breach, on scratch files.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/tools.ts";
import { scratch } from "../rig/process.ts";

const FOLDERS = readdirSync("lib");
const others = (...but) => FOLDERS.filter((folder) => !but.includes(folder));

function write(folder, file, text) {
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), text, { flag: "a" });
}

const run = (folder, program, ...args) =>
  spawnSync(process.execPath, [join(ROOT, "node_modules", program), ...args], { cwd: folder, encoding: "utf8" }).stdout;

/** The folder that imports, and what it imports. */
const FORBIDDEN_IMPORTS = [
  ...others("store").map((folder) => [`lib/${folder}`, "dexie"]),
  ...FOLDERS.map((folder) => [`lib/${folder}`, "lib/sources/opencode/v1/shapes"]),
  ...FOLDERS.map((folder) => [`lib/${folder}`, "lib/destinations/openviking/rows"]),
  ["lib/sources/codex", "lib/sources/opencode/v1/shapes"],
  ["entrypoints", "lib/destinations/openviking/rows"],
  ["lib/sources/codex", "lib/store/edit/edit"],
  ["components/transcript", "lib/store/edit/edit"],
  ["lib/transcript", "lib/format/plural"],
  ["lib/recording", "lib/delivery/plan"],
  ["lib/delivery", "lib/recording/read-session"],
  ["lib/store", "lib/delivery/plan"],
  ["lib/delivery/model", "lib/store/core/sessions"],
  ["lib/delivery/model", "lib/delivery/plan"],
  ["companion", "lib/store/core/sessions"],
  ["companion", "node:net"],
];
const ALLOWED_IMPORTS = [
  ["lib/store", "dexie"],
  ["lib/store", "lib/delivery/model/link"],
  ["lib/recording", "lib/sources/registry"],
  ["lib/sources/codex", "lib/sources/jsonl/reader"],
  ["lib/sources/opencode/v2", "lib/sources/opencode/tools"],
  ["components/transcript", "lib/store/core/sessions"],
];

test("the import rules refuse what the layout forbids, including a circle of types, and nothing else", () => {
  const folder = scratch("imports");
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  const samples = [...FORBIDDEN_IMPORTS, ...ALLOWED_IMPORTS];
  for (const [i, [from, to]] of samples.entries()) {
    const isOurs = to.startsWith("lib/");
    if (isOurs) write(folder, `${to}.ts`, "");
    const path = isOurs ? "../".repeat(from.split("/").length) + to : to;
    write(folder, `${from}/sample-${i}.ts`, `import { thing } from "${path}";\nthing();\n`);
  }
  write(folder, "lib/store/a.ts", 'import type { B } from "./b";\nexport type A = B[];\n');
  write(folder, "lib/store/b.ts", 'import type { A } from "./a";\nexport type B = A[];\n');

  const options = ["--config", join(ROOT, "lint/import-rules.cjs"), "--output-type", "json"];
  const roots = ["lib", "components", "entrypoints", "companion"];
  const output = run(folder, "dependency-cruiser/bin/dependency-cruise.mjs", ...options, ...roots);
  const { violations } = JSON.parse(output).summary;
  const refused = samples.filter((_, i) => violations.some(({ from }) => from.endsWith(`/sample-${i}.ts`)));
  expect(refused).toEqual(FORBIDDEN_IMPORTS);
  expect(violations.filter(({ rule }) => rule.name === "no-circular")).toHaveLength(1);
});

/** The folder, and a call in it. */
const FORBIDDEN_CALLS = [
  ...others("store").map((folder) => [`lib/${folder}`, "db.sessions.toArray()"]),
  ["components/transcript", "db.sessions.toArray()"],
  ["lib/delivery", "ctx.db.outbox.clear()"],
  ["lib/store", "db.outbox.delete(1)"],
];
const ALLOWED_CALLS = [["lib/store", 'db.transaction("r", db.outbox)']];

test("the linter lets only the store query the database, and only one file write the outbox", () => {
  const folder = scratch("queries");
  for (const name of ["biome.json", "lint"]) cpSync(name, join(folder, name), { recursive: true });
  const samples = [...FORBIDDEN_CALLS, ...ALLOWED_CALLS];
  for (const [i, [where, call]] of samples.entries())
    write(folder, `${where}/sample-${i}.ts`, `export const run = (db, ctx) => [db, ctx, ${call}];\n`);

  const options = ["--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const output = run(folder, "@biomejs/biome/bin/biome", "lint", ...options);
  const files = [...output.matchAll(/title=plugin,file=([^,]+)/g)].map(([, file]) => file);
  expect(samples.filter((_, i) => files.some((file) => file.endsWith(`/sample-${i}.ts`)))).toEqual(FORBIDDEN_CALLS);
});
