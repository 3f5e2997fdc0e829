// The packages that users install: today's, and those of the release that wrote format 1.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { version } from "../../package.json";
import { BROWSERS, type BrowserName, ROOT, run } from "../../scripts/tools.ts";
import { CACHE, scratch } from "./process.ts";
import { unzip, unzipInto } from "./unzip.ts";

const FORMAT_1_RELEASE = { commit: "d44ae31", version: "0.1.0" };
const RELEASED = join(CACHE, `release-${FORMAT_1_RELEASE.commit}`);

const zipName = (of: string, name: BrowserName | "sources"): string =>
  `keptlog-${of}-${name === "chromium" ? "chrome" : name}.zip`;

/** As `npm run zip` has written it. */
export const packageOf = (name: BrowserName | "sources"): Buffer =>
  readFileSync(join(ROOT, ".output", zipName(version, name)));

export const format1PackageOf = (name: BrowserName): Buffer =>
  readFileSync(join(RELEASED, zipName(FORMAT_1_RELEASE.version, name)));

/** Builds that release from the project's history, with its own dependencies, into the cache folder, once. */
export function buildFormat1Release(): void {
  const zips = BROWSERS.map((name) => zipName(FORMAT_1_RELEASE.version, name));
  const finished = join(RELEASED, "built");
  if (existsSync(finished)) return;
  console.log(`Building release ${FORMAT_1_RELEASE.version}, from which updates are tested, into ${RELEASED}…`);
  const archive = ["archive", "--format=zip", FORMAT_1_RELEASE.commit];
  const folder = unzipInto(execFileSync("git", archive, { cwd: ROOT, maxBuffer: 2 ** 30 }), scratch("release"));
  // npm tells its scripts where their project is, and that install must not land in ours.
  run(process.execPath, [join(folder, "scripts/run.mjs"), "zip"], { npm_config_local_prefix: undefined });
  mkdirSync(RELEASED, { recursive: true });
  for (const zip of zips) copyFileSync(join(folder, ".output", zip), join(RELEASED, zip));
  writeFileSync(finished, "");
}

/** Returns what to install. Chromium takes `folder`, whose path names the extension, and Firefox the package itself. */
export function placePackage(name: BrowserName, zip: Uint8Array, folder: string): string {
  if (name === "chromium") return unzipInto(zip, folder);
  const file = join(scratch("xpi"), "keptlog.xpi");
  writeFileSync(file, zip);
  return file;
}

/** A copy of a package under another version number, with `prelude` run first in its background. */
export function repack(zip: Uint8Array, asVersion: string, prelude = ""): Uint8Array {
  const texts = unzip(zip);
  const manifest = { ...JSON.parse(texts.get("manifest.json") ?? ""), version: asVersion };
  return zipSync({
    ...unzipSync(zip),
    "manifest.json": Buffer.from(JSON.stringify(manifest)),
    "background.js": Buffer.from(prelude + texts.get("background.js")),
  });
}
