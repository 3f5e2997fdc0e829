// `npm pack` runs this in companion/.
import { mkdirSync, writeFileSync } from "node:fs";
import { COMPANION_FILE } from "../lib/sources/jsonl/companion-protocol.ts";
import { buildCompanion } from "./build-companion.ts";

mkdirSync("companion/dist", { recursive: true });
writeFileSync(`companion/dist/${COMPANION_FILE}`, await buildCompanion(), { mode: 0o755 });
