import { once } from "node:events";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { journalPaths } from "../../fakes/journals.ts";
import { startAgentModel } from "../../rig/agent-model.ts";
import { codex, newWorkplace } from "../../rig/journal-agents.ts";
import { until } from "../../rig/process.ts";
import { STORY } from "../story.ts";

const samples = () =>
  journalPaths("codex").flatMap((path) => (basename(path).startsWith("rollout") ? readFileSync(path, "utf8") : []));

/** As an editor does: the command line has no way to. */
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

/** A model that it does not know is given other tools. */
export const kit = { samples, agents: { real }, differences: { model: "gpt-6.2-sol" } };
