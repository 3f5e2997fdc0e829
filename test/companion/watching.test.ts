// The companion's watcher, and how it packs a file's lines.
import fs, { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { inflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { readChunk } from "../../companion/read.ts";
import { watchTree } from "../../companion/watch.ts";
import { scratch } from "../rig/process.ts";

const PATHS = [["projects", ".+", "\\d+\\.jsonl"]];

/** Replaces a function of `node:fs` until the test ends. */
function replace(name, implementation) {
  const spy = vi.spyOn(fs, name).mockImplementation(implementation);
  syncBuiltinESMExports();
  onTestFinished(() => (spy.mockRestore(), syncBuiltinESMExports()));
  return spy;
}

/** A tree of old files, on a disk that reports no changes. */
function oldTree(projects, filesInEach) {
  const [root, changes] = [scratch("watched"), []];
  const fileAt = (project, n) => join(root, "projects", String(project), `${n}.jsonl`);
  for (let project = 0; project < projects; project++) {
    mkdirSync(join(root, "projects", String(project)), { recursive: true });
    for (let n = 0; n < filesInEach; n++) {
      writeFileSync(fileAt(project, n), "{}\n");
      utimesSync(fileAt(project, n), 1e9 + n, 1e9 + n);
    }
  }
  replace("watch", () => ({ on() {}, close() {} }));
  const watch = () => watchTree(root, PATHS, (names, stamp) => changes.push([names.join("/"), !!stamp]));
  return { fileAt, changes, watch };
}

test("only an unreadable folder is tried again, and its files are reported once it can be read", () => {
  const { changes, watch } = oldTree(30, 10);
  const { readdirSync, lstatSync } = fs;
  let isLocked = true;
  const listing = replace("readdirSync", (path) => {
    if (isLocked && path.endsWith(join("projects", "7"))) throw Object.assign(new Error("Denied"), { code: "EACCES" });
    return readdirSync(path);
  });
  const tree = watch();
  expect([changes.length, tree.status().unreadable]).toEqual([290, expect.stringMatching(/7: Denied/)]);
  const looking = replace("lstatSync", lstatSync);
  listing.mockClear();
  tree.poll();
  expect([listing.mock.calls.length, looking.mock.calls.length]).toEqual([1, 21]);
  isLocked = false;
  tree.poll();
  expect([changes.length, tree.status().unreadable]).toEqual([300, undefined]);
});

test("without events, a rescan finds new and removed files, and a few rescans find a change to any old one", () => {
  const { fileAt, changes, watch } = oldTree(3, 700);
  const tree = watch();
  changes.length = 0;
  writeFileSync(fileAt(0, 5000), "{}\n");
  rmSync(fileAt(2, 99));
  tree.rescan();
  expect(changes.splice(0)).toEqual([
    ["projects/0/5000.jsonl", true],
    ["projects/2/99.jsonl", false],
  ]);
  appendFileSync(fileAt(0, 1), "{}\n");
  for (let i = 0; i < 3; i++) tree.rescan();
  expect(changes).toEqual([["projects/0/1.jsonl", true]]);
});

test("a linked folder is read once its disk is there, although nothing has changed in the folder above", () => {
  const { fileAt } = oldTree(1, 1);
  const [root, disk, changes] = [scratch("linking"), join(scratch("disk"), "projects"), []];
  symlinkSync(disk, join(root, "projects"), "junction");
  vi.useFakeTimers({ now: Date.now() + 60_000, toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const tree = watchTree(root, PATHS, (names) => changes.push(names.join("/")));
  renameSync(join(fileAt(0, 0), "../.."), disk);
  tree.rescan();
  expect(changes).toEqual(["projects/0/0.jsonl"]);
});

test("packed chunks hold every byte but the ignored lines, wherever a chunk ends", () => {
  const root = scratch("packed");
  mkdirSync(join(root, "projects/p"), { recursive: true });
  const home = { format: "f", root, prefix: "", transcripts: PATHS, titles: [] };
  const noise = crypto.getRandomValues(Buffer.alloc(60_000)).toString("base64");
  const line = fc.constantFrom(
    "skip me\n",
    "keep skip\n",
    "\n",
    `${noise.repeat(12)}\n`,
    `${"x".repeat(1_500_000)}skip\n`,
  );
  const property = fc.property(
    fc.array(line, { maxLength: 6 }),
    fc.constantFrom("", "skip, unfinished"),
    (lines, last) => {
      writeFileSync(join(root, "projects/p/1.jsonl"), lines.join("") + last);
      let text = "";
      for (let chunk = { next: { offset: 0 } }; !chunk.atEnd; ) {
        chunk = readChunk([home], { format: "f", path: "projects/p/1.jsonl" }, chunk.next, {
          ignoredPrefixes: ["skip"],
        });
        const bytes = Buffer.from(chunk.bytes, "base64");
        expect(bytes.length).toBeLessThanOrEqual(600_000);
        text += chunk.isDeflated ? inflateRawSync(bytes) : bytes;
      }
      // A chunk that did not compress enough is sent as it is.
      expect(text.replaceAll("skip me\n", "") === lines.join("").replaceAll("skip me\n", "") + last).toBe(true);
      if (!text.includes(noise)) expect(text.includes("skip me")).toBe(false);
    },
  );
  fc.assert(property, { numRuns: 15 });
});
