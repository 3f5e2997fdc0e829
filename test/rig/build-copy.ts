import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BrowserName } from "../../scripts/tools.ts";
import { buildFolder } from "./browser.ts";
import { scratch } from "./process.ts";

/** A scratch copy of the built extension, with one file changed. */
export function copyOfBuild(browser: BrowserName, file: string, change: (text: string) => string): string {
  const folder = scratch("build");
  cpSync(buildFolder(browser), folder, { recursive: true });
  writeFileSync(join(folder, file), change(readFileSync(join(folder, file), "utf8")));
  return folder;
}
