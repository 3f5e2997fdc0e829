// Format, lint, import rules, types, dead code, and Mozilla's own linter on the build.
import { build, tool } from "./tools.ts";

tool("@biomejs/biome", "ci", "--error-on-warnings", "--colors=off");
const SOURCE = ["lib", "components", "entrypoints", "companion", "scripts", "wxt.config.ts"];
tool("dependency-cruiser", "--config", "lint/import-rules.cjs", "--output-type", "err-long", ...SOURCE);
tool("typescript-7");
tool("oxlint", "--type-aware", "--deny-warnings");
tool("knip");
build("firefox");
tool("web-ext", "lint", "--source-dir", ".output/firefox-mv3");
