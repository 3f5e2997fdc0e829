// Runs the unit tests that your changes affect, again at each save. Arguments go to vitest: npm run test:watch -- mask
import { QUICK_TESTS } from "../test/tags.ts";
import { tool } from "./tools.ts";

const args = process.argv.slice(2);
tool("vitest", "watch", "--project", "unit", "--tagsFilter", QUICK_TESTS, ...(args.length > 0 ? args : ["--changed"]));
