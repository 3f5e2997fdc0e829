// A made-up month of work with three agents. The same `now` always gives the same sessions.
import { writeClaudeCode } from "./claude-code.ts";
import { writeCodex } from "./codex.ts";
import { writeOpenCode } from "./opencode.ts";
import { FOLLOW_UPS, PROJECTS, type Project, type Task } from "./projects.ts";
import { screenshot } from "./screenshot.ts";
import { type DemoAgent, type Files, hashOf, type Step, type Story, type Turn, uuidOf } from "./story.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];

/** A whole number below `limit` that depends only on `key`. */
const choice = (key: string, limit: number): number => Number.parseInt(hashOf(key).slice(0, 8), 16) % limit;
const oneOf = <T>(key: string, items: readonly T[]): T => items[choice(key, items.length)] as T;

const AGENTS: [DemoAgent, model: string][] = [
  ["claude-code", "claude-opus-5-6"],
  ["codex", "gpt-6.2-sol"],
  ["claude-code", "claude-sonnet-5-5"],
  ["opencode", "claude-sonnet-5-5"],
  ["claude-code", "claude-opus-5-6"],
];

const CONTEXT_OUTPUT =
  " \x1b[1mContext Usage\x1b[22m\n\x1b[38;5;244m⛁ ⛁ ⛁\x1b[39m ⛶ ⛶ ⛶ ⛶ ⛶ ⛶ ⛶  \x1b[2m16k/200k tokens (8%)\x1b[22m\n\x1b[38;5;244m⛁\x1b[39m System prompt: \x1b[2m3.1k tokens\x1b[22m\n\x1b[38;5;174m⛁\x1b[39m Memory files: \x1b[2m1.2k tokens\x1b[22m";

function failure(key: string, project: Project): Step {
  const [command, output] = oneOf(key, project.failures);
  return { kind: "run", command, output: output.replaceAll("#", String(2 + choice(key, 90))), exitCode: 1 };
}

/** Looks around, edits, sometimes meets one of the project's failures, and runs the tests. */
function work(key: string, project: Project, { file, before, after }: Task, answer: string): Step[] {
  const reads = Array.from({ length: choice(`${key} reads`, 4) }, (_, i): Step => {
    return { kind: "read", file: oneOf(`${key} ${i}`, project.files), text: `${before}\n${after}` };
  });
  const shots: Step[] = [{ kind: "screenshot", url: "http://localhost:5173/", png: screenshot(choice(key, 99)) }];
  return [
    { kind: "think", text: `The cause is probably in \`${file}\`. I should read it before I change anything.` },
    { kind: "read", file, text: before || after },
    ...reads,
    { kind: "edit", file, before, after },
    ...(choice(`${key} fails`, 5) < 2 ? [failure(key, project)] : []),
    { kind: "run", command: project.test, output: project.passes },
    ...(project.hasPages && choice(`${key} shot`, 3) === 0 ? shots : []),
    { kind: "say", text: answer },
  ];
}

/** The project's preferences, as OpenViking's plugin gives them to an agent. */
function recallFor({ tasks }: Project): string {
  const memories = tasks.flatMap(({ learns }) =>
    learns && "topic" in learns
      ? `<memory uri="viking://user/default/memories/preferences/default/${learns.topic}.md">\n${learns.content}\n</memory>`
      : [],
  );
  return `<openviking-context>\n${memories.join("\n")}\n</openviking-context>`;
}

function subagent(story: Story, title: string | undefined, prompt: string, steps: Step[]): Step {
  const id = `a${hashOf(story.id + prompt).slice(0, 16)}`;
  return { kind: "subagent", story: { ...story, id, title, model: "claude-haiku-4-5", turns: [{ prompt, steps }] } };
}

function turnsOf(story: Story, project: Project, task: Task, count: number): Turn[] {
  const { title, prompt, file, answer } = task;
  const turns: Turn[] = [{ prompt, steps: work(title, project, task, answer) }];
  for (let n = 1; n < count; n++) {
    const [next, reply] = FOLLOW_UPS[(choice(title, 7) + n) % FOLLOW_UPS.length] ?? ["", ""];
    const steps = work(`${title} ${n}`, project, n > 3 ? oneOf(`${title} ${n}`, project.tasks) : task, reply);
    if (n % 12 === 0) steps.unshift({ kind: "compact", summary: `This session is being continued. So far: ${title}.` });
    const ending = [{ kind: "stop" }, { kind: "fail", message: "API Error: 529 Overloaded" }] as const;
    const cut = ending[choice(`${title} ${n} ends`, 14)];
    if (cut) turns.push({ prompt: next, steps: [...steps.slice(0, 2), cut] });
    turns.push({ prompt: cut ? "go on" : next, steps });
  }
  const commit = `git commit -am "${title}"`;
  const output = `[${story.branch} ${hashOf(title).slice(0, 7)}] ${title}\n 2 files changed, 18 insertions(+), 4 deletions(-)`;
  turns.push({
    prompt: "Commit it.",
    steps: [
      { kind: "run", command: commit, output },
      { kind: "say", text: "Committed." },
    ],
  });

  const [first] = turns as [Turn];
  if (choice(`${title} context`, 3) === 0) first.command = ["context", CONTEXT_OUTPUT];
  if (project.hasPages && choice(`${title} pasted`, 3) === 0) first.png = screenshot(choice(title, 99));
  const searches = ["callers", "tests"].slice(0, count > 3 ? 2 : choice(`${title} subagents`, 2));
  for (const what of searches)
    first.steps.splice(
      1,
      0,
      subagent(story, `Find the ${what} of ${file.replace(/.*\//, "")}`, `List the ${what} of ${file}.`, [
        { kind: "run", command: `rg -l ${file}`, output: project.files.join("\n") },
        { kind: "say", text: `There are ${project.files.length}: ${project.files.join(", ")}.` },
      ]),
    );
  return turns;
}

export interface DemoSession {
  story: Story;
  task?: Task;
}

/** Oldest first. The last one ends a few hours before `now`, and few fall on a weekend. */
export function demoMonth(now: number): DemoSession[] {
  const tasks = PROJECTS.flatMap((project) => project.tasks.map((task) => ({ project, task })));
  tasks.sort((a, b) => hashOf(a.task.title).localeCompare(hashOf(b.task.title)));
  const days = Array.from({ length: 30 }, (_, ago) => now - (29 - ago) * DAY).filter(
    (time, i) => i > 27 || new Date(time).getDay() % 6 !== 0,
  );
  const questions = PROJECTS.flatMap((project) => project.questions.map((question) => ({ project, question })));
  const asked = questions.map(({ project, question: [prompt, answer] }, i): DemoSession => {
    const [agent, model] = oneOf(prompt, AGENTS);
    const steps: Step[] = [
      ...project.files.slice(choice(prompt, 3)).map((file): Step => ({ kind: "read", file, text: `// ${file}` })),
      { kind: "say", text: answer },
    ];
    const began = (days[(i * 8) % days.length] ?? now) - 3 * HOUR - choice(prompt, 360) * 60_000;
    const place = { folder: `/home/dev/code/${project.name}`, branch: "main" };
    const turns = [{ prompt, recalled: recallFor(project), steps }];
    return { story: { id: uuidOf(prompt), agent, model, ...place, began, turns } };
  });
  const worked = tasks.flatMap(({ project, task }, i): DemoSession[] => {
    const { title } = task;
    const [agent, model] = AGENTS[i % AGENTS.length] as [DemoAgent, string];
    // The power puts more of the work in the recent days.
    const day = days[Math.ceil(((i + 0.1) / tasks.length) ** 0.75 * (days.length - 1))] ?? now;
    const story: Story = {
      id: uuidOf(title),
      agent,
      model,
      folder: `/home/dev/code/${project.name}`,
      branch:
        i % 4 === 0
          ? "main"
          : `fix/${title
              .toLowerCase()
              .match(/\w{4,}/g)
              ?.slice(0, 2)
              .join("-")}`,
      title,
      began: day - 4 * HOUR - choice(title, 300) * 60_000,
      turns: [],
    };
    story.turns = turnsOf(story, project, task, i % 10 === 4 ? 14 + i : 1 + choice(`${title} turns`, 6));
    if (agent !== "claude-code" || i % 5 !== 2) return [{ story, task }];

    const prompt = "Try it the other way, without touching the callers.";
    const turns = [
      { prompt, steps: work(prompt + title, project, task, "This way changes one file instead of three.") },
    ];
    const fork = { ...story, id: uuidOf(`${title} fork`), began: story.began + 2 * HOUR, forkOf: story, turns };
    const warmup = [{ prompt: "Warmup", steps: [{ kind: "say" as const, text: "I am ready to help." }] }];
    const idle = {
      ...story,
      id: uuidOf(`${title} warmup`),
      title: undefined,
      model: "claude-haiku-4-5",
      turns: warmup,
    };
    return [{ story, task }, { story: idle }, ...(i % 2 === 0 ? [{ story: fork }] : [])];
  });
  return [...worked, ...asked].sort((a, b) => a.story.began - b.story.began);
}

const WRITERS = { "claude-code": writeClaudeCode, codex: writeCodex, opencode: writeOpenCode };

export function filesOf(stories: Story[]): Files {
  const files: Files = new Map();
  for (const story of stories) WRITERS[story.agent](story, files);
  return files;
}
