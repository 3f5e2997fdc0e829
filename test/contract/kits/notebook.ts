import { notebookFile } from "../../fakes/notebook.ts";
import { STORY } from "../story.ts";

const [works, fails] = STORY.commands.map(({ command, output, exitCode }) => ({
  ran: command,
  printed: output,
  code: exitCode,
}));

const story = notebookFile("n1", STORY.title, [
  { key: "q", by: "human", cells: [{ wrote: STORY.prompt }] },
  { key: "b", by: "bot", re: "q", cells: [{ mused: STORY.reasoning }, works, fails] },
  { key: "a", by: "bot", re: "q", cells: [{ wrote: STORY.answer }] },
]);

export const kit = { samples: () => [story], agents: { "made-up": () => ({ tell: () => "n1", fileOf: () => story }) } };
