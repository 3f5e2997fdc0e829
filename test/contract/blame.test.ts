// The real agents edit one repository over many sessions, with a person's commits in between. Then every line's origin is
// compared with `git blame`.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { blame } from "../../lib/search/file-history/blame.ts";
import { readChangeContext } from "../../lib/search/file-history/change-context.ts";
import { readFileHistory } from "../../lib/search/file-history/read-history.ts";
import { importPaths } from "../fakes/jsonl-files.ts";
import { search } from "../fakes/reading.ts";
import { startAgentModel } from "../rig/agent-model.ts";
import { startEngine } from "../rig/engine.ts";
import { startEngine2 } from "../rig/engine-2.ts";
import { claude, codex, git, newWorkplace } from "../rig/jsonl-agents.ts";
import { startModel } from "../rig/model.ts";
import { LONG_TEST } from "../tags.ts";
import { recording } from "./recording.ts";

const SESSIONS = 32;
/** Real code, because its short and repeated lines are what makes blame hard. */
const SOURCE = "node_modules/preact/src";

let seed = Number(process.env.SEED ?? 1);
const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
const linesIn = (path) => readFileSync(path, "utf8").replace(/\n$/, "").split("\n");
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");

const unused = readdirSync(SOURCE, { recursive: true })
  .filter((name) => name.endsWith(".js"))
  .sort()
  .flatMap((name) => linesIn(join(SOURCE, name)))
  .filter((line) => /^[\t -~]*$/.test(line));
const newLines = (count) => unused.splice(0, count);

/** Changes a few lines, and gives them with enough of the lines around them to be unique in the file. */
function changeIn(lines) {
  const at = 1 + below(lines.length - 8);
  const old = lines.slice(at, at + 1 + below(5));
  const replacements = [
    () => newLines(1 + below(10)),
    () => [...old, ...newLines(1 + below(10))],
    () => [...newLines(2), ...old.slice(1), ...newLines(2)],
    () => [...newLines(1), ...old.map((line) => `\t${line}`), "}"],
    () => [],
  ];
  const changed = replacements[below(replacements.length)]();
  const trimmed = (some) => some.map((line) => line.trim()).join("\n");
  for (let around = 1; ; around++) {
    const [above, beneath] = [lines.slice(Math.max(0, at - around), at), lines.slice(at + old.length).slice(0, around)];
    const before = [...above, ...old, ...beneath];
    if (trimmed(lines).split(trimmed(before)).length === 2)
      return { above, old, changed, beneath, whole: lines.toSpliced(at, old.length, ...changed) };
  }
}

const sidesOf = ({ above, old, changed, beneath }) =>
  [old, changed].map((part) => [...above, ...part, ...beneath].join("\n"));
const signed = (sign, lines) => textOf(lines.map((line) => sign + line));
const calling = (...calls) => calls.map((call) => ({ tools: [call] }));

function claudeIn(place) {
  const read = (file_path) => ({ name: "Read", args: { file_path } });
  return {
    edit(file_path, change) {
      const [old_string, new_string] = sidesOf(change);
      return calling(read(file_path), { name: "Edit", args: { file_path, old_string, new_string } });
    },
    write: (file_path, lines) =>
      calling(read(file_path), { name: "Write", args: { file_path, content: textOf(lines) } }),
    shell: claude.shell,
    run: (prompt, steps, folder) => (place.model.script(prompt, ...steps), claude.say(place, prompt, { folder })),
  };
}

function codexIn(place) {
  const patch = (text) =>
    calling({
      name: "exec",
      args: `text(await tools.apply_patch(${JSON.stringify(`*** Begin Patch\n${text}*** End Patch`)}))`,
    });
  return {
    edit: (path, { above, old, changed, beneath }) =>
      patch(
        `*** Update File: ${path}\n@@\n${signed(" ", above)}${signed("-", old)}${signed("+", changed)}${signed(" ", beneath)}`,
      ),
    write: (path, lines) => patch(`*** Add File: ${path}\n${signed("+", lines)}`),
    shell: codex.shell,
    run: (prompt, steps) => (place.model.script(prompt, ...steps), codex.say(place, prompt)),
  };
}

const openCodeIn = ({ tools, session }) => ({
  edit: (path, change) => calling(tools.read(path), tools.edit(path, ...sidesOf(change))),
  write: (path, lines) => calling(tools.read(path), tools.write(path, textOf(lines))),
  shell: (command) => ({ tools: [tools.shell(command)] }),
  run: async (prompt, steps) => void (await (await session(prompt)).say(prompt, ...steps)),
});

function stepsOf(agent, folder, n) {
  const files = readdirSync(join(folder, "src")).filter(() => below(2));
  const changes = files.flatMap((name) => {
    const [path, kind] = [join(folder, "src", name), below(12)];
    if (kind === 0) return agent.shell(`sed -i '3s|$| // step ${n}|' src/${name}`);
    const change = changeIn(linesIn(path));
    return kind === 1 ? agent.write(path, change.whole) : agent.edit(path, change);
  });
  const created = n % 7 === 0 ? agent.write(join(folder, `src/new-${n}.js`), newLines(50)) : [];
  const commit = `git -c user.name=dev -c user.email=dev@example.com commit --allow-empty -m "Step ${n}"`;
  const committing = `git add -A && ${n % 3 ? commit : `${commit} -q && git log --oneline -2`}`;
  return [...changes, ...created, agent.shell(committing), { text: "Done." }];
}

test("95% of the lines that are attributed agree with git blame", { ...LONG_TEST, timeout: 600_000 }, async () => {
  const place = newWorkplace(await startAgentModel());
  const { project } = place;
  mkdirSync(join(project, "src"));
  for (const name of ["a", "b", "c"]) writeFileSync(join(project, `src/${name}.js`), textOf(newLines(60)));
  writeFileSync(join(project, ".gitignore"), ".claude\n");
  git(project, "add", "-A");
  git(project, "commit", "-m", "By hand");
  const model = await startModel();
  const engines = [await startEngine(model, { project }), await startEngine2(model, { project })];
  onTestFinished(async () => {
    for (const one of [place.model, ...engines]) await one.stop();
  });
  const k = await recording(...engines);
  const agents = [claudeIn(place), codexIn(place), ...engines.map(openCodeIn)];
  for (let n = 0; n < SESSIONS; n++) {
    const agent = agents[n % agents.length];
    const folder = n % 16 === 4 ? join(project, `.claude/worktrees/step-${n}`) : project;
    if (folder !== project) git(project, "worktree", "add", folder);
    const { file } = (await agent.run(`Take step ${n}.`, stepsOf(agent, folder, n), folder)) ?? {};
    if (file) await importPaths(k, [file]);
    if (folder !== project) git(project, "merge", `step-${n}`);
    if (n % 3 > 0) continue;
    const path = join(project, "src", ["a.js", "b.js", "c.js"][below(3)]);
    writeFileSync(path, textOf(changeIn(linesIn(path)).whole));
    git(project, "commit", "-am", "By hand");
  }
  await expect.poll(async () => (await search(k, "role:assistant Done.")).sessions).toBe(SESSIONS);

  const counts = { lines: 0, ofAgents: 0, attributed: 0, agreeing: 0 };
  const formats = new Set();
  for (const name of readdirSync(join(project, "src"))) {
    const history = await readFileHistory(k.db, `src/${name}`);
    const contexts = await Promise.all(history.changes.map((change) => readChangeContext(k.db, history, change)));
    const blamed = git(project, "blame", "--line-porcelain", `src/${name}`);
    for (const [, hash, subject, line] of blamed.matchAll(/^([\da-f]{40}) [\s\S]*?^summary (.*)[\s\S]*?^\t(.*)/gm)) {
      if (!line.trim()) continue;
      counts.lines++;
      counts.ofAgents += subject !== "By hand";
      const result = blame(history.changes, line);
      if (result.kind !== "written") continue;
      const { commit, prompt } = contexts[history.changes.indexOf(result.by)];
      counts.attributed++;
      formats.add(result.by.message.format);
      if (commit && hash.startsWith(commit.hash) && prompt === `Take ${subject.toLowerCase()}.`) counts.agreeing++;
    }
  }
  console.log("Lines that are not blank, compared with git blame:", counts);
  expect(formats.size).toBe(agents.length);
  expect(counts.agreeing / counts.attributed).toBeGreaterThanOrEqual(0.95);
  expect(counts.attributed / counts.ofAgents).toBeGreaterThan(0.6);
});
