import { importStories } from "../demo/history.ts";
import { run as command, say, story } from "../fakes/stories.ts";
import { launch } from "../rig/browser.ts";
import { plainScan, timeToShow, urlOf } from "./page-timing.ts";
import { round, sampled } from "./report.ts";
import { indexed, LONG_AGO } from "./seed.ts";

const AGENTS = ["claude-code", "codex", "opencode"];
const linesOf = (name) => Array.from({ length: 20 }, (_, i) => `const ${name}_${i} = load(${i});`).join("\n");

/** Ten turns. Each edits one file that all sessions share, and one that a hundredth of them do. */
function editingSession(n) {
  const turns = Array.from({ length: 10 }, (_, turn) => {
    const step = n * 10 + turn;
    const edit = (file) => ({ kind: "edit", file, before: linesOf(`v${step}`), after: linesOf(`v${step + 1}`) });
    const commit = command("git commit -am Step", `[main ${(0x1000000 + step).toString(16)}] Step`);
    return {
      prompt: `Step ${step}`,
      steps: [edit("src/busy.ts"), edit(`src/quiet-${n % 100}.ts`), commit, say("Done.")],
    };
  });
  return story(`Session ${n}`, AGENTS[n % AGENTS.length], turns, { began: LONG_AGO + n * 86_400_000 });
}

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const ext = await launch("chromium");
  await importStories(
    ext,
    Array.from({ length: 200 }, (_, n) => editingSession(n)),
  );
  await indexed(ext);
  const opening = (query) => () =>
    timeToShow(ext.browser, urlOf(ext, `sessions.html#/file?${query}`), 'document.querySelector("[data-commit]")');
  const [scan, few, many, line] = await sampled(
    5,
    () => plainScan(ext, "bodyBlocks", "await inflated(row)", "busy"),
    opening("q=quiet-7.ts"),
    opening("q=busy.ts"),
    opening("q=busy.ts&line=const v2000_3 = load(3);"),
  );
  const times = { "a file of 20 changes": few, "a file of 2,000 changes": many, "one of its lines": line };
  for (const [work, { median, told }] of Object.entries(times))
    console.log(`       ${work}: ${told}, ${round(median / scan.median)}× a plain scan of ${scan.told}`);
  await ext.close();
}
