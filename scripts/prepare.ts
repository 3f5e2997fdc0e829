// npm runs this for `npm pack`, and when it installs Keptlog from a git URL.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fillPackage } from "./package.ts";
import { build, ROOT } from "./tools.ts";

/**
 * During `npm install --global` of a git URL, npm links the package's place to its temporary clone. It then unpacks the
 * package through that link and deletes the clone, which leaves nothing. So the link is replaced with a folder.
 */
function unlinkTemporaryClone(): void {
  const { npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;
  if (isGlobal !== "true" || !prefix || !basename(ROOT).startsWith("git-clone")) return;
  const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "keptlog");
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync(ROOT)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

build("chromium", "firefox");
await fillPackage();
unlinkTemporaryClone();
