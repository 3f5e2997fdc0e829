// Runs episodes from one seed on, in a process of its own, and prints a line of JSON for each.
// tsx test/sim/main.ts <first seed> <faults> [<step between seeds>] [--tell]
import "../rig/many-listeners.ts";
import { createOpenViking } from "../../lib/destinations/openviking/client.ts";
import { MEMORY_SERVER } from "../../lib/destinations/registry.ts";
import { SOURCES } from "../../lib/sources/registry.ts";
import { Broken } from "./checks.ts";
import { runEpisode } from "./episode.ts";
import { takeOverTime } from "./time.ts";

const [first, wanted, stride = 1] = process.argv
  .slice(2)
  .filter((arg) => arg !== "--tell")
  .map(Number);
const tell = process.argv.includes("--tell") ? (line) => console.error(line) : undefined;

// An import takes real time, which the virtual clock cannot wait for.
for (const { format, server } of SOURCES.filter((source) => source.server)) {
  const { createEngine } = await import(`../../lib/sources/${format.replace("-", "/v")}/client.ts`);
  server.connect = async (access) => createEngine(access);
}
for (const { jsonl } of SOURCES.filter((source) => source.jsonl)) {
  const loaded = await jsonl.load();
  jsonl.load = async () => loaded;
}
MEMORY_SERVER.connect = async (access) => createOpenViking(access);

const time = takeOverTime();
let stray;
process.on("unhandledRejection", (error) => (stray ??= error));
for (let [seed, faults] = [first, 0]; faults < wanted; seed += stride) {
  try {
    const result = await runEpisode(time, seed, tell);
    if (stray) throw new Broken("truth", `An error went unhandled: ${stray.stack ?? stray}`);
    faults += result.faults;
    console.log(JSON.stringify({ seed, ...result }));
  } catch (error) {
    console.log(
      JSON.stringify({
        seed,
        broken: error.promise ?? "the simulation",
        why: error.promise ? error.message : error.stack,
      }),
    );
    if (!process.env.GO_ON) break;
    faults += 40;
    stray = undefined;
  }
}
