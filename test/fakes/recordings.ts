// Streams and final reads of real OpenCode versions, recorded with a scripted model.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/tools.ts";

const FOLDER = join(ROOT, "test/fixtures/recordings");

const eventsIn = (bytes) =>
  bytes
    .toString()
    .split("\n")
    .filter((line) => line.startsWith("data: "))
    .map((line) => JSON.parse(line.slice(6)).payload)
    .filter(({ type }) => type !== "sync");

export function recording(name, version = "1.19.5") {
  const base = join(FOLDER, version, name);
  const streams = [`${base}.sse`, `${base}.2.sse`].filter((file) => existsSync(file)).map((file) => readFileSync(file));
  const { sessions } = JSON.parse(readFileSync(`${base}.json`, "utf8"));
  return {
    name,
    version,
    streams,
    connections: streams.map(eventsIn),
    events: streams.flatMap(eventsIn),
    sessions,
    id: Object.keys(sessions)[0],
  };
}

export const RECORDINGS = readdirSync(FOLDER).flatMap((version) =>
  readdirSync(join(FOLDER, version))
    .filter((file) => file.endsWith(".json"))
    .map((file) => recording(file.replace(".json", ""), version)),
);
