// npm run bench [-- recording delivery ...] [-- --browser chromium]
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { BROWSERS, type BrowserName, build } from "./tools.ts";

const SUITES = [
  "recording",
  "delivery",
  "popup",
  "sessions",
  "pictures",
  "search",
  "relevance",
  "file-history",
  "lists",
  "jsonl",
  "history",
  "large-store",
  "memories",
  "files",
  "upgrade",
  "masking",
  "command",
  "agents",
];
const { values, positionals } = parseArgs({ allowPositionals: true, options: { browser: { type: "string" } } });
const unknown = positionals.find((name) => !SUITES.includes(name));
if (unknown) throw new Error(`There is no benchmark called ${unknown}. Choose from ${SUITES.join(", ")}.`);
const browsers = BROWSERS.filter((name) => name === (values.browser ?? name));

build(...browsers);
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of positionals.length > 0 ? positionals : SUITES) {
  const suite: { default: (browsers: BrowserName[]) => Promise<void> } = await import(`../test/bench/${name}.ts`);
  console.log(`\n${name}`);
  await suite.default(browsers);
}
process.exit(0);
