// The sessions and the questions of the relevance benchmark. `README.md` beside this file says how they were made.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { hashOf, uuidOf } from "../demo/story.ts";

const FOLDER = "test/relevance";
const AGENTS = ["claude-code", "codex", "claude-code", "opencode"];
const FIRST_DAY = Date.UTC(2026, 0, 5, 9);
const DAY = 86_400_000;

const linesOf = (path) => readFileSync(path, "utf8").trim().split("\n").map(JSON.parse);
const filesIn = (folder) => readdirSync(join(FOLDER, folder)).map((name) => join(FOLDER, folder, name));
/** A whole number below `limit` that depends only on `key`. */
const choice = (key, limit) => Number.parseInt(hashOf(key).slice(0, 8), 16) % limit;

export const summaries = () => filesIn("summaries").flatMap(linesOf);
export const tuningQuestions = () => filesIn("tuning-questions").flatMap(linesOf);
/** Never read these while working on the ranking, and never tune to their results. */
export const heldOutQuestions = () => linesOf(join(FOLDER, "held-out-questions.jsonl"));

/** An agent reads much that is beside the point. Here that is what the project's other sessions read and ran. */
function withDetours({ id, turns }, detours) {
  const most = [3, 3, 6, 6, 12, 40][choice(id, 6)];
  return turns.map((turn, n) => {
    const pick = (_, i) => detours[choice(`${id} ${n} ${i}`, detours.length)];
    return { ...turn, steps: [...Array.from({ length: choice(`${id} ${n}`, most) }, pick), ...turn.steps] };
  });
}

const saying = (prompt, text) => [{ prompt, steps: [{ kind: "say", text }] }];

function transcriptOf({ turns }) {
  const answersIn = (steps) => steps.filter(({ kind }) => kind === "say").map(({ text }) => `Agent: ${text}`);
  return turns.flatMap(({ prompt, steps }) => [`User: ${prompt}`, ...answersIn(steps)]).join("\n\n");
}

/** Some sessions are forked, and some are pasted into a later one. Neither of those counts as the right result. */
function repeatsOf(story) {
  const later = { ...story, id: uuidOf(`${story.id} again`), began: story.began + DAY };
  if (story.agent === "claude-code" && choice(`${story.id} fork`, 5) === 0)
    return [{ ...later, forkOf: story, turns: saying("is there a simpler way?", "Not without changing the callers.") }];
  if (choice(`${story.id} paste`, 10) > 0) return [];
  const prompt = `write a short note for the team from this:\n\n${transcriptOf(story)}`;
  return [{ ...later, title: undefined, turns: saying(prompt, "I have put the note in NOTES.md.") }];
}

/** The sessions as stories. The one that a question names has that name as its `label`. */
export function relevanceStories() {
  return filesIn("sessions").flatMap((path) => {
    const sessions = linesOf(path);
    const steps = sessions.flatMap(({ turns }) => turns.flatMap((turn) => turn.steps));
    const detours = steps.filter(({ kind }) => kind === "read" || kind === "run");
    return sessions.flatMap((session) => {
      const story = {
        label: session.id,
        id: uuidOf(session.id),
        agent: AGENTS[choice(`${session.id} agent`, AGENTS.length)],
        model: "claude-sonnet-5-5",
        folder: `/home/dev/code/${basename(path, ".jsonl")}`,
        branch: "main",
        title: session.title,
        began: FIRST_DAY + choice(`${session.id} time`, (300 * DAY) / 1000) * 1000,
        turns: withDetours(session, detours),
      };
      return [story, ...repeatsOf(story).map((repeat) => ({ ...repeat, label: undefined }))];
    });
  });
}

/** Maps each label to the id of its stored session. */
export function idsByLabel(stories, sessions) {
  const isOf = (story) => (session) =>
    session.id.includes(story.id) || (story.agent === "opencode" && session.about.created === story.began);
  return new Map(stories.filter(({ label }) => label).map((story) => [story.label, sessions.find(isOf(story)).id]));
}
