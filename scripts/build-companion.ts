// Bundles the companion into one file that needs only Node. The extension includes a copy, which the settings offer as
// a download.
import { join } from "node:path";
import { build } from "vite";
import { SOURCES } from "../lib/sources/registry.ts";
import { version } from "../package.json";
import { FIREFOX_ID, ROOT } from "./tools.ts";

/** The bundle is not minified, so that users can read it before they run it. */
export async function buildCompanion(): Promise<string> {
  const locations = SOURCES.flatMap(({ format, agent, jsonl }) => (jsonl ? { format, agent, ...jsonl.location } : []));
  const built = await build({
    configFile: false,
    logLevel: "warn",
    root: ROOT,
    define: { BUILT_WITH: JSON.stringify({ version, firefoxId: FIREFOX_ID, locations }) },
    build: { ssr: join(ROOT, "companion/main.ts"), target: "node20", minify: false, write: false },
  });
  if (!("output" in built)) throw new Error("The companion was not built into one file");
  return `#!/usr/bin/env node\n${built.output[0].code}`;
}
