// The companion as one file, which needs nothing but Node. The extension carries a copy, for its settings to offer.
import { join } from "node:path";
import { build } from "vite";
import { SOURCES } from "../lib/sources/registry.ts";
import { version } from "../package.json";
import { FIREFOX_ID, ROOT } from "./tools.ts";

/** It is left readable, since users are asked to run it. */
export async function buildCompanion(): Promise<string> {
  const places = SOURCES.flatMap(({ format, agent, jsonl: journal }) =>
    journal ? { format, agent, ...journal.location } : [],
  );
  const built = await build({
    configFile: false,
    logLevel: "warn",
    root: ROOT,
    define: { BUILT_WITH: JSON.stringify({ version, firefoxId: FIREFOX_ID, places }) },
    build: { ssr: join(ROOT, "companion/main.ts"), target: "node20", minify: false, write: false },
  });
  if (!("output" in built)) throw new Error("The companion was not built into one file");
  return `#!/usr/bin/env node\n${built.output[0].code}`;
}
