// Arguments go to vitest: npm test -- test/unit
// With --full, as `npm run test:full` calls it, every test runs.

import { ensureBrowser } from "../test/rig/find-browser.ts";
import { ensureScreen } from "../test/rig/host-prompt.ts";
import { installMemoryServer } from "../test/rig/install-memory-server.ts";
import { buildReleases } from "../test/rig/packages.ts";
import { packTarball } from "../test/rig/tarball.ts";
import { QUICK_TESTS } from "../test/tags.ts";
import { BROWSERS, pack, tool } from "./tools.ts";

const isFull = process.argv.includes("--full");
const args = process.argv.slice(2).filter((arg) => arg !== "--full");
if (args.length === 0 || !args.every((arg) => arg.startsWith("test/unit"))) {
  installMemoryServer();
  for (const name of BROWSERS) await ensureBrowser(name);
  ensureScreen();
  if (isFull) buildReleases();
  pack();
  await packTarball();
}
if (isFull) process.env.KEPTLOG_FULL_TESTS = "1";
tool("vitest", "run", ...(isFull ? [] : ["--tagsFilter", QUICK_TESTS]), ...args);
