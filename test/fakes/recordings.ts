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
    .map((line) => JSON.parse(line.slice(6)))
    .map((frame) => frame.payload ?? frame)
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

const namesOf = (version) =>
  readdirSync(join(FOLDER, version)).flatMap((file) => file.match(/^(.*)\.json$/)?.[1] ?? []);

export const RECORDINGS = ["1.15.3", "1.19.5"].flatMap((version) =>
  namesOf(version).map((name) => recording(name, version)),
);

/** Each session is as its export would be, or null if it was deleted. */
export function recording2(name) {
  const { sessions, ...rest } = recording(name, "2.2.5");
  const files = Object.entries(sessions).map(([id, { httpStatus, info, messages }]) => [
    id,
    httpStatus === 404 ? null : { info: info.data, messages: messages.data },
  ]);
  return { ...rest, sessions: Object.fromEntries(files) };
}

export const RECORDINGS_2 = namesOf("2.2.5").map(recording2);
