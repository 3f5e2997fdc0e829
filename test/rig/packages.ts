// The packages that users install: today's, and those of the releases from which updates are tested.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { version } from "../../package.json";
import { BROWSERS, type BrowserName, ROOT, run } from "../../scripts/tools.ts";
import { CACHE, scratch } from "./process.ts";
import { unzip, unzipInto } from "./unzip.ts";

/** The earlier releases, keyed by the format that each wrote. */
const RELEASES = { 1: { commit: "d44ae31", version: "0.1.0" }, 6: { commit: "21bb9d5", version: "0.2.0" } };
type Release = (typeof RELEASES)[keyof typeof RELEASES];

const folderOf = ({ commit }: Release): string => join(CACHE, `release-${commit}`);

const zipName = (of: string, name: BrowserName | "sources"): string =>
  `keptlog-${of}-${name === "chromium" ? "chrome" : name}.zip`;

/** A package that `npm run zip` has written. */
export const packageOf = (name: BrowserName | "sources"): Buffer =>
  readFileSync(join(ROOT, ".output", zipName(version, name)));

export const releasedPackageOf = (format: keyof typeof RELEASES, name: BrowserName): Buffer =>
  readFileSync(join(folderOf(RELEASES[format]), zipName(RELEASES[format].version, name)));

function build(release: Release): void {
  const [zips, cached] = [BROWSERS.map((name) => zipName(release.version, name)), folderOf(release)];
  const finished = join(cached, "built");
  if (existsSync(finished)) return;
  console.log(`Building release ${release.version}, from which updates are tested, into ${cached}…`);
  const archive = ["archive", "--format=zip", release.commit];
  const folder = unzipInto(execFileSync("git", archive, { cwd: ROOT, maxBuffer: 2 ** 30 }), scratch("release"));
  // npm tells its scripts where their project is, and that install must not land in ours.
  run(process.execPath, [join(folder, "scripts/run.mjs"), "zip"], { npm_config_local_prefix: undefined });
  mkdirSync(cached, { recursive: true });
  for (const zip of zips) copyFileSync(join(folder, ".output", zip), join(cached, zip));
  writeFileSync(finished, "");
}

/** Builds each earlier release from the git history, with its own dependencies. The builds are cached. */
export const buildReleases = (): void => Object.values(RELEASES).forEach(build);

/**
 * Returns the path to install: `folder` for Chromium, which derives the extension's id from it, or an .xpi file for
 * Firefox.
 */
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
