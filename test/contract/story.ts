// One short session, which each source's kit has its agent produce.

export const STORY = {
  title: "Garden beds",
  prompt: "List the beds of ACME-4711. Грядки 🌱",
  reasoning: "A listing will do.",
  commands: [
    { command: "echo north", output: "north\n", exitCode: 0 },
    { command: "echo south; exit 3", output: "south\n", exitCode: 3 },
  ],
  answer: "There are **two** beds.",
};
