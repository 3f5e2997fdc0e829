import { createFakeEngine } from "../../fakes/engine.ts";
import { sample } from "../../fakes/files.ts";
import { RECORDINGS } from "../../fakes/recordings.ts";
import { answer, event, prompt, sessionEvents, sessionInfo, status, toolPart } from "../../fakes/transcripts.ts";
import { startEngine } from "../../rig/engine.ts";
import { startModel } from "../../rig/model.ts";
import { STORY } from "../story.ts";

const fromRecordings = () =>
  RECORDINGS.flatMap(({ sessions }) =>
    Object.values(sessions).flatMap((final) => (final.httpStatus !== 404 ? JSON.stringify(final) : [])),
  );

const samples = () => [
  ...["clean", "bare-messages", "old-shape", "unfinished", "id-wrap", "markup"].map(sample),
  ...fromRecordings(),
];

async function real() {
  const engine = await startEngine(await startModel());
  return {
    url: engine.url,
    async tell() {
      const session = await engine.session(STORY.title);
      const [first, second] = STORY.commands.map(({ command }) => ({
        tools: [{ name: "bash", args: { command, description: "List" } }],
      }));
      await session.say(STORY.prompt, { reasoning: STORY.reasoning, ...first }, second, { text: STORY.answer });
      return session.id;
    },
    fileOf: (id) => engine.cli("export", id),
    add: async () => (await engine.session("Empty")).id,
    remove: (id) => engine.api("DELETE", `/session/${id}`),
  };
}

async function fake() {
  const engine = createFakeEngine();
  const info = sessionInfo(Date.now(), { title: STORY.title });
  const asked = prompt(info.id, info.time.created, STORY.prompt);
  const calls = STORY.commands.map(({ command, output, exitCode }) =>
    toolPart("bash", { command }, output, { metadata: { exit: exitCode } }),
  );
  const steps = [[{ type: "reasoning", text: STORY.reasoning }, calls[0]], calls[1], STORY.answer];
  const messages = [asked, ...steps.map((parts, i) => answer(asked, info.time.created + i + 1, parts))];
  return {
    url: await engine.serve(),
    tell() {
      engine.emit(...sessionEvents({ info, messages }), status(info.id, "idle"));
      return info.id;
    },
    fileOf: () => JSON.stringify({ info, messages }),
    add() {
      const empty = sessionInfo(Date.now());
      engine.emit(event("session.created", { info: empty }));
      return empty.id;
    },
    remove: (id) => engine.emit(event("session.deleted", { info: engine.sessions.get(id).info })),
  };
}

export const kit = { samples, agents: { real, fake } };
