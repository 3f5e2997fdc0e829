// Copies the built extensions out of the package, which npm may move or clear. Chrome ties an extension's data to its
// folder's path, so that folder must stay.

import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { zipSync } from "fflate";
import { textField } from "../../../lib/connection/fields";
import { VERSION } from "../../config";
import { jsonIn, writeIfChanged } from "../../files";

const MANIFEST = "manifest.json";
/** The files whose names differ from build to build. Nothing else is removed, since a user's folder may hold more. */
const HASHED_FILE = /^(?:chunks|assets)\/[\w.-]+-[\w-]{8}\.\w+$/;
/** A fixed time makes the same build give the same bytes. */
const ZIP_TIME = new Date(2020, 0, 1);

const pathsIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll(sep, "/"));

/** By path. The manifest comes last, so that an interrupted copy does not have the new version's number. */
export function readBuild(folder: string): Map<string, Buffer> {
  const paths = [
    ...pathsIn(folder)
      .filter((path) => path !== MANIFEST)
      .sort(),
    MANIFEST,
  ];
  return new Map(paths.map((path) => [path, readFileSync(join(folder, path))]));
}

/**
 * The user has asked for the companion by running the setup. As a required permission, it needs no further click,
 * prompt or restart in the browser.
 */
export function withCompanionOn(build: Map<string, Buffer>): Map<string, Buffer> {
  const manifest: { permissions: string[]; optional_permissions: string[] } = JSON.parse(String(build.get(MANIFEST)));
  manifest.permissions.push("nativeMessaging");
  manifest.optional_permissions = manifest.optional_permissions.filter((name) => name !== "nativeMessaging");
  return new Map(build).set(MANIFEST, Buffer.from(JSON.stringify(manifest)));
}

/** An earlier version cannot open a later one's data, so it must not replace it. */
export function refuseNewerIn(folder: string): void {
  const version = textField(jsonIn(join(folder, MANIFEST)), "version") ?? "0";
  if (version.localeCompare(VERSION, "en", { numeric: true }) > 0)
    throw new Error(`${folder} has Keptlog ${version}, and this command is ${VERSION}. Install the newer command.`);
}

/** Returns whether anything changed. */
export function writeFolder(folder: string, build: Map<string, Buffer>): boolean {
  const written = [...build].map(([path, bytes]) => writeIfChanged(join(folder, path), bytes));
  for (const path of pathsIn(folder)) if (HASHED_FILE.test(path) && !build.has(path)) rmSync(join(folder, path));
  return written.includes(true);
}

export const writeFirefoxPackage = (file: string, build: Map<string, Buffer>): boolean =>
  writeIfChanged(file, zipSync(Object.fromEntries(build), { level: 1, mtime: ZIP_TIME }));
