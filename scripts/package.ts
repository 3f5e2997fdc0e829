// Fills `dist/`, which is all that the npm package has: the `keptlog` command, and both built extensions.
import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import { buildCommand } from "./build-companion.ts";
import { ROOT } from "./tools.ts";

/** The extensions must have been built. */
export async function fillPackage(): Promise<void> {
  const dist = join(ROOT, "dist");
  await buildCommand(dist);
  chmodSync(join(dist, "keptlog.cjs"), 0o755);
  for (const name of ["chrome-mv3", "firefox-mv3"])
    cpSync(join(ROOT, ".output", name), join(dist, name), { recursive: true });
}
