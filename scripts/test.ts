// Arguments go to vitest: npm test -- test/unit

import { ensureBrowser } from "../test/rig/find-browser.ts";
import { ensureScreen } from "../test/rig/host-prompt.ts";
import { installMemoryServer } from "../test/rig/install-memory-server.ts";
import { buildReleases } from "../test/rig/packages.ts";
import { BROWSERS, pack, tool } from "./tools.ts";

const args = process.argv.slice(2);
if (args.length === 0 || !args.every((arg) => arg.startsWith("test/unit"))) {
  installMemoryServer();
  for (const name of BROWSERS) await ensureBrowser(name);
  ensureScreen();
  buildReleases();
  pack();
}
tool("vitest", "run", ...args);
