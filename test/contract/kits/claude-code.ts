import { readFileSync } from "node:fs";
import { fixturePaths } from "../../fakes/jsonl-files.ts";
import { startAgentModel } from "../../rig/agent-model.ts";
import { claude, newWorkplace } from "../../rig/jsonl-agents.ts";
import { STORY } from "../story.ts";

const samples = () =>
  fixturePaths("claude-code").flatMap((path) => (path.endsWith(".jsonl") ? readFileSync(path, "utf8") : []));

async function real() {
  const place = newWorkplace(await startAgentModel());
  let said;
  return {
    async tell() {
      const [first, second] = STORY.commands.map(({ command }) => claude.shell(command));
      place.model.script(STORY.prompt, { reasoning: STORY.reasoning, ...first }, second, { text: STORY.answer });
      said = await claude.say(place, STORY.prompt, { args: ["--model", "scripted", "--name", STORY.title] });
      place.model.stop();
      return said.id;
    },
    fileOf: () => readFileSync(said.file, "utf8"),
  };
}

/** Claude Code drops the newline at the end of a command's output. */
export const kit = { samples, agents: { real }, differences: { printed: (output) => output.trimEnd() } };
