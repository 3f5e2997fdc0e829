// Runs again the unit tests that a saved file affects. Arguments go to vitest: npm run test:watch -- mask
import { QUICK_TESTS } from "../test/tags.ts";
import { tool } from "./tools.ts";

tool("vitest", "watch", "--project", "unit", "--tagsFilter", QUICK_TESTS, ...process.argv.slice(2));
