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

function configFor(options: InlineConfig["build"]): InlineConfig {
  const locations = SOURCES.flatMap(({ format, agent, jsonl }) => (jsonl ? { format, agent, ...jsonl.location } : []));
  const abilities = abilitiesHash(TRANSCRIPT_LOCATIONS);
  return {
    configFile: false,
    logLevel: "warn",
    root: ROOT,
    publicDir: false,
    define: { BUILT_WITH: JSON.stringify({ version, firefoxId: FIREFOX_ID, locations, abilities }) },
    ssr: { noExternal: true },
    build: { target: "node20", minify: false, ...options },
  };
}

/** One file. The extension includes it, and its settings offer it as a download. */
export async function buildCompanion(): Promise<string> {
  const built = await build(configFor({ ssr: join(ROOT, "companion/main.ts"), write: false }));
  if (!("output" in built)) throw new Error("The companion was not built into one file");
  return SHEBANG + built.output[0].code;
}

/** Empties the folder, and writes `keptlog.cjs`, OpenCode's plugin and their parts. CommonJS starts sooner than a module. */
export async function buildCommand(outDir: string): Promise<void> {
  const output = {
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
    dynamicImportInCjs: false,
    banner: ({ name }: { name: string }) => (name === "keptlog" ? SHEBANG : ""),
  } as const;
  const input = {
    keptlog: join(ROOT, "companion/command/main.ts"),
    "opencode-plugin": join(ROOT, "companion/command/agents/opencode-plugin.ts"),
  };
  await build(configFor({ ssr: true, outDir, emptyOutDir: true, rolldownOptions: { input, output } }));
}
