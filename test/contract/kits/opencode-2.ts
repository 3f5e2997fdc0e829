import { createFakeEngine2 } from "../../fakes/engine-2.ts";
import { sample } from "../../fakes/files.ts";
import { RECORDINGS_2 } from "../../fakes/recordings.ts";
import { answer2, event2, idle2, info2, prompt2, sessionEvents2, shellCall } from "../../fakes/transcripts-2.ts";
import { startEngine2 } from "../../rig/engine-2.ts";
import { startModel } from "../../rig/model.ts";
import { STORY } from "../story.ts";

const samples = () => [
  sample("export-2.2.5"),
  ...RECORDINGS_2.flatMap(({ sessions }) =>
    Object.values(sessions).flatMap((file) => (file ? JSON.stringify(file) : [])),
  ),
];

async function real() {
  const engine = await startEngine2(await startModel());
  return {
    url: engine.url,
    password: engine.password(),
    async tell() {
      const session = await engine.session(STORY.title);
      const [first, second] = STORY.commands.map(({ command }) => ({ tools: [{ name: "shell", args: { command } }] }));
      await session.say(STORY.prompt, { reasoning: STORY.reasoning, ...first }, second, { text: STORY.answer });
      return session.id;
    },
    fileOf: (id) => engine.cli("session", "export", id),
    add: async () => (await engine.session("Empty")).id,
    remove: (id) => engine.api("DELETE", `/api/session/${id}`),
  };
}

async function fake() {
  const engine = createFakeEngine2();
  const at = Date.now();
  const info = info2(at, { title: STORY.title });
  const calls = STORY.commands.map(({ command, output, exitCode }) => shellCall(at, command, output, exitCode));
  const steps = [[{ type: "reasoning", text: STORY.reasoning }, calls[0]], calls[1], STORY.answer];
  const file = {
    info,
    messages: [prompt2(at, STORY.prompt), ...steps.map((content) => answer2(at, content)), idle2(at)],
  };
  return {
    url: await engine.serve(),
    password: engine.password,
    tell() {
      engine.load(file);
      engine.emit(...sessionEvents2(file));
      return info.id;
    },
    fileOf: () => JSON.stringify(file),
    add() {
      const empty = info2(Date.now());
      engine.load({ info: empty, messages: [] });
      return empty.id;
    },
    remove(id) {
      engine.sessions.delete(id);
      engine.emit(event2("deleted", id));
    },
  };
}

export const kit = { samples, agents: { real, fake } };
