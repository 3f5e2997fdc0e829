import { tool } from "./tools.ts";

tool("@biomejs/biome", "check", "--write", ...process.argv.slice(2));
