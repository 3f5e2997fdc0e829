// The tests of the companion and the `keptlog` command, which need no browser or server, and so run on every system.
import { fillPackage } from "./package.ts";
import { build, tool } from "./tools.ts";

build("chromium", "firefox");
await fillPackage();
tool("vitest", "run", "--project", "companion", ...process.argv.slice(2));
