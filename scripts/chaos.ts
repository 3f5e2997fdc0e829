// npm run chaos [-- --only simulation|put-back|real] [-- --seed 7] [-- --faults 50]
// With --only simulation: [--tell] prints the story of that one seed.
// For the run on real servers: [--browser firefox] [--opencode 2] [--messages 300] [--without-read-back]
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { BROWSERS, build } from "./tools.ts";

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
const { values } = parseArgs({
  options: {
    only: text,
    seed: text,
    faults: text,
    tell: flag,
    browser: text,
    opencode: text,
    messages: text,
    "without-read-back": flag,
  },
});
const seed = Number(values.seed ?? 1);
// Imports a module of `test/` by a computed path, which keeps the type checker out of the tests.
const load = (name: string) => import(`../test/${name}.ts`);

interface Episode {
  seed: number;
  broken?: string;
  why?: string;
}

async function simulation(): Promise<boolean> {
  const { simulate } = await load("sim/run");
  const { tell } = values;
  const size = tell ? { faults: 1 } : { faults: Number(values.faults ?? 10_000), processes: availableParallelism() };
  console.log(`\nThe simulation, from seed ${seed}`);
  const { results, faults, messages, deletions, broken } = await simulate({ seed, tell, ...size });
  console.log(
    `${results.length} episodes, ${faults} faults, ${messages} messages, ${deletions} deletions, ${broken.length} broken promises`,
  );
  for (const episode of broken as Episode[])
    console.log(`${episode.why}\nReplay: npm run chaos -- --only simulation --seed ${episode.seed} --tell`);
  return broken.length === 0;
}

async function putBack(): Promise<boolean> {
  const { tryPutBacks } = await load("sim/run");
  console.log("\nFaults put back, each of which must break a promise");
  return tryPutBacks({ seed, faults: Number(values.faults ?? 3000), processes: availableParallelism() }, console.log);
}

async function real(): Promise<boolean> {
  const SIZES = { chromium: { faults: 200, messages: 2000 }, firefox: { faults: 50, messages: 400 } };
  const browsers = BROWSERS.filter((name) => name === (values.browser ?? name));
  const versions = ["2", "1"].filter((version) => version === (values.opencode ?? version));
  const runs = browsers.flatMap((browser) => versions.map((version) => ({ browser, version })));
  if (runs.length === 0) throw new Error("Choose --browser chromium or firefox, and --opencode 1 or 2.");
  const [{ runChaos }, { FAILURES }] = await Promise.all([load("chaos/run"), load("chaos/check")]);
  build(...browsers);
  let passed = true;
  for (const { browser, version } of runs) {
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
    passed &&= FAILURES.every((key: string) => result[key].length === 0);
  }
  return passed;
}

const isForReal = values.browser ?? values.opencode ?? values.messages ?? values["without-read-back"];
const only = values.only ?? (isForReal && "real");
const parts = Object.entries({ simulation, "put-back": putBack, real }).filter(([name]) => name === (only ?? name));
if (parts.length === 0) throw new Error("Choose --only simulation, put-back or real.");
let passed = true;
for (const [, run] of parts) passed = (await run()) && passed;
process.exit(passed ? 0 : 1);
