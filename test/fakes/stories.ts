// Short made-up sessions, in the agents' own file formats.
import { filesOf } from "../demo/month.ts";
import { uuidOf } from "../demo/story.ts";
import { importBytes } from "./jsonl-files.ts";
import { indexAll } from "./reading.ts";
import { stepped } from "./stepped.ts";

export const story = (name, agent, turns, more) => ({
  id: uuidOf(name),
  title: name,
  agent,
  model: "m",
  folder: "/home/dev/shop",
  branch: "main",
  began: 1e12,
  turns,
  ...more,
});

export const say = (text) => ({ kind: "say", text });
export const run = (command, output = "", exitCode = undefined) => ({ kind: "run", command, output, exitCode });

/** A store that has imported and indexed these stories. */
export async function holding(...stories) {
  const k = await stepped();
  for (const text of filesOf(stories).values()) await importBytes(k, text);
  await indexAll(k);
  return k;
}
