// npm run chaos [-- --seed 7] [-- --browser firefox] [-- --opencode 2] [-- --faults 50 --messages 300] [-- --without-read-back]
import { parseArgs } from "node:util";
import { BROWSERS, build } from "./tools.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: {
    seed: text,
    browser: text,
    opencode: text,
    faults: text,
    messages: text,
    "without-read-back": { type: "boolean" },
  },
});
const SIZES = { chromium: { faults: 200, messages: 2000 }, firefox: { faults: 50, messages: 400 } };
const browsers = BROWSERS.filter((name) => name === (values.browser ?? name));
const versions = ["2", "1"].filter((version) => version === (values.opencode ?? version));
const runs = browsers.flatMap((browser) => versions.map((version) => ({ browser, version })));
if (runs.length === 0) throw new Error("Choose --browser chromium or firefox, and --opencode 1 or 2.");
// Loaded by name, since tests are not type-checked.
const load = (name: string) => import(`../test/chaos/${name}.ts`);
const [{ runChaos }, { FAILURES }] = await Promise.all([load("run"), load("check")]);

build(...browsers);
let failed = false;
for (const { browser, version } of runs) {
  const seed = Number(values.seed ?? 1);
  console.log(`\n${browser}, OpenCode ${version}, seed ${seed}`);
  const result = await runChaos({
    browser,
    version,
    seed,
    faults: Number(values.faults ?? SIZES[browser].faults),
    messages: Number(values.messages ?? SIZES[browser].messages),
    blind: values["without-read-back"],
    progress: (line: string) => console.log(`  ${line}`),
  });
  console.log(result);
  console.log(FAILURES.map((key: string) => `${result[key].length} ${key}`).join(", "));
  failed ||= FAILURES.some((key: string) => result[key].length > 0);
}
process.exit(failed ? 1 : 0);
