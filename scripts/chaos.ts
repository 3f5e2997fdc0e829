// npm run chaos [-- --seed 7] [-- --browser firefox] [-- --faults 50 --messages 300] [-- --without-read-back]
import { parseArgs } from "node:util";
import { BROWSERS, build } from "./tools.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: { seed: text, browser: text, faults: text, messages: text, "without-read-back": { type: "boolean" } },
});
const SIZES = { chromium: { faults: 200, messages: 2000 }, firefox: { faults: 50, messages: 400 } };
const browsers = BROWSERS.filter((name) => name === (values.browser ?? name));
// Loaded by name, since tests are not type-checked.
const load = (name: string) => import(`../test/chaos/${name}.ts`);
const [{ runChaos }, { FAILURES }] = await Promise.all([load("run"), load("check")]);

build(...browsers);
let failed = false;
for (const browser of browsers) {
  const seed = Number(values.seed ?? 1);
  console.log(`\n${browser}, seed ${seed}`);
  const result = await runChaos({
    browser,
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
