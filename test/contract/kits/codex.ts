import { once } from "node:events";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fixturePaths } from "../../fakes/jsonl-files.ts";
import { startAgentModel } from "../../rig/agent-model.ts";
import { codex, newWorkplace } from "../../rig/jsonl-agents.ts";
import { until } from "../../rig/process.ts";
import { STORY } from "../story.ts";

const samples = () =>
  fixturePaths("codex").flatMap((path) => (basename(path).startsWith("rollout") ? readFileSync(path, "utf8") : []));

/** Renames a thread through the app server, as an editor does. The command line cannot. */
async function rename(place, threadId, name) {
  const server = codex.start(place, ["app-server"]);
  let output = "";
  server.stdout.on("data", (piece) => (output += piece));
  const requests = [
    ["initialize", { clientInfo: { name: "test", version: "1" } }],
    ["thread/name/set", { threadId, name }],
  ];
  for (const [id, [method, params]] of requests.entries()) {
    server.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    await until(method, () => output.includes(`"id":${id},"result"`));
  }
  server.stdin.end();
  await once(server, "close");
}

async function real() {
  const place = newWorkplace(await startAgentModel());
  let said;
  return {
    async tell() {
      const [first, second] = STORY.commands.map(({ command }) => codex.shell(command));
      place.model.script(STORY.prompt, { reasoning: STORY.reasoning, ...first }, second, { text: STORY.answer });
      said = await codex.say(place, STORY.prompt);
      await rename(place, said.id, STORY.title);
      place.model.stop();
      return said.id;
    },
    fileOf: () =>
      [said.file, join(place.home, ".codex/session_index.jsonl")].map((path) => readFileSync(path, "utf8")).join(""),
  };
}

/** Codex gives other tools to a model that it does not know. */
export const kit = { samples, agents: { real }, differences: { model: "gpt-6.2-sol" } };
