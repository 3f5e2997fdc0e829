// Format, lint, import zones, types, dead code, and Mozilla's own linter on the build.
import { build, tool } from "./tools.ts";

tool("@biomejs/biome", "ci", "--error-on-warnings", "--colors=off");
tool("typescript");
tool("oxlint", "--type-aware", "--deny-warnings");
tool("knip");
build("firefox");
tool("web-ext", "lint", "--source-dir", ".output/firefox-mv3");
