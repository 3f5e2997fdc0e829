// Bundles the companion and the `keptlog` command, so that they need only Node. The bundles are not minified, so that
// users can read them before they run them.
import { join } from "node:path";
import { build, type InlineConfig } from "vite";
import { TRANSCRIPT_LOCATIONS } from "../lib/sources/agents.ts";
import { abilitiesHash } from "../lib/sources/jsonl/companion-protocol.ts";
import { SOURCES } from "../lib/sources/registry.ts";
import { version } from "../package.json";
import { FIREFOX_ID, ROOT } from "./tools.ts";

const SHEBANG = "#!/usr/bin/env node\n";

function configFor(entry: string, options: InlineConfig["build"]): InlineConfig {
  const locations = SOURCES.flatMap(({ format, agent, jsonl }) => (jsonl ? { format, agent, ...jsonl.location } : []));
  const abilities = abilitiesHash(TRANSCRIPT_LOCATIONS);
  return {
    configFile: false,
    logLevel: "warn",
    root: ROOT,
    publicDir: false,
    define: { BUILT_WITH: JSON.stringify({ version, firefoxId: FIREFOX_ID, locations, abilities }) },
    ssr: { noExternal: true },
    build: { ssr: join(ROOT, entry), target: "node20", minify: false, ...options },
  };
}

/** One file. The extension includes it, and its settings offer it as a download. */
export async function buildCompanion(): Promise<string> {
  const built = await build(configFor("companion/main.ts", { write: false }));
  if (!("output" in built)) throw new Error("The companion was not built into one file");
  return SHEBANG + built.output[0].code;
}

/** Empties the folder, and writes `keptlog.cjs` and its parts. CommonJS starts sooner than a module does. */
export async function buildCommand(outDir: string): Promise<void> {
  const output = {
    format: "cjs",
    entryFileNames: "keptlog.cjs",
    chunkFileNames: "[name].cjs",
    dynamicImportInCjs: false,
    banner: ({ isEntry }: { isEntry: boolean }) => (isEntry ? SHEBANG : ""),
  } as const;
  await build(configFor("companion/command/main.ts", { outDir, emptyOutDir: true, rolldownOptions: { output } }));
}
