// Answers `brief`: what another agent needs to go on with a session, in at most 2,000 tokens.

import type { AgentRequests } from "../connection/agent-protocol";
import { plural } from "../format/plural";
import { countTokens } from "../format/tokens";
import { iso } from "../format/units";
import { escapeTags } from "../transcript/quotations";
import type { Session } from "../transcript/session";
import { citeSession, indented, line, localTime, nameOfBrief, oneLine, type Reply, toAnswer } from "./answer";
import { earlierSessionOf, findSession, masked, type Scope } from "./scope";
import { type Fact, readSessionState } from "./session-state";

const MAX_BRIEF_TOKENS = 2000;
const LAST_REQUESTS = 3;
/** A session that was itself continued, or forked, has its goal in an earlier one. */
const MAX_EARLIER_SESSIONS = 5;

/** Each has its share of the tokens, and a limit for one item. What a section does not use goes to those after it. */
const SECTIONS = {
  goal: { heading: "Goal", share: 0.14, item: 220 },
  tasks: { heading: "Open tasks", share: 0.12, item: 50 },
  failingCommands: { heading: "Failing commands", share: 0.12, item: 130 },
  filesChanged: { heading: "Files changed", share: 0.14, item: 50 },
  lastRequests: { heading: "Last requests", share: 0.18, item: 150 },
  lastAnswer: { heading: "Last answer", share: 0.14, item: 220 },
  decisions: { heading: "Decisions and rules, found by their wording", share: 0.16, item: 70 },
};
type SectionName = keyof typeof SECTIONS;

const SHOWN_ORDER: SectionName[] = [
  "goal",
  "lastRequests",
  "lastAnswer",
  "decisions",
  "filesChanged",
  "failingCommands",
  "tasks",
];

const withTurns = (facts: Fact[]): string[] => facts.map(({ turn, text }) => `(turn ${turn}) ${text}`);

const describeSection = (name: SectionName, items: string[], all: number): string =>
  items.length === 0
    ? ""
    : `${SECTIONS[name].heading}${all > items.length ? ` (${items.length} of ${all})` : ""}:\n${indented(items.map((item) => `- ${item}`).join("\n"))}`;

/** Keeps the latest items of each section that fit, except that tasks are done from the first. */
function fitted(all: Record<SectionName, string[]>, tokens: number): Record<SectionName, string[]> {
  const kept = { ...all };
  let left = 0;
  for (const name of Object.keys(SECTIONS) as SectionName[]) {
    const { share, item: itemTokens } = SECTIONS[name];
    const sizeOf = (items: string[]): number => countTokens(`${describeSection(name, items, all[name].length)}\n\n`);
    left += share * tokens;
    kept[name] = [];
    for (const item of name === "tasks" ? all[name] : all[name].toReversed()) {
      const short = oneLine(escapeTags(item), itemTokens);
      const longer = name === "tasks" ? [...kept[name], short] : [short, ...kept[name]];
      if (sizeOf(longer) > left) break;
      kept[name] = longer;
    }
    left -= sizeOf(kept[name]);
  }
  return kept;
}

async function goalFromEarlier(scope: Scope, session: Session): Promise<string | undefined> {
  let [earlier, steps] = [session, 0];
  for (; steps < MAX_EARLIER_SESSIONS; steps++) {
    const next = await earlierSessionOf(scope, earlier);
    if (!next) break;
    earlier = next;
  }
  const [first] = steps > 0 ? (await readSessionState(scope, earlier)).requests : [];
  return first && `(session ${earlier.id}, turn ${first.turn}) ${first.text}`;
}

export async function briefOf(scope: Scope, session: Session): Promise<Reply> {
  const [state, cited, earlierGoal] = await Promise.all([
    readSessionState(scope, session),
    citeSession(scope, session),
    goalFromEarlier(scope, session),
  ]);
  const [date, branch] = [
    iso(session.last?.created ?? session.activeAt),
    oneLine(masked(scope, session.about?.branch ?? ""), 30),
  ];
  const facts = [`Brief of “${cited.title}”`, cited.agent, `session ${session.id}`, plural(state.turns, "turn")];
  const heading = line(
    [...facts, branch && `branch ${branch}`, `until ${localTime(date)}`].filter(Boolean).join(" · "),
  );
  const ending = "Keptlog's `read` tool, or `keptlog show`, gives any of its turns.";
  const all = {
    goal: earlierGoal ? [earlierGoal] : withTurns(state.requests.slice(0, 1)),
    lastRequests: withTurns(state.requests.slice(earlierGoal ? 0 : 1).slice(-LAST_REQUESTS)),
    lastAnswer: withTurns(state.lastAnswer),
    decisions: withTurns(state.decisions),
    filesChanged: state.files,
    failingCommands: withTurns(state.failing),
    tasks: state.tasks,
  };
  const kept = fitted(all, MAX_BRIEF_TOKENS - countTokens(toAnswer("brief", [heading, ending], {}).text));
  const sections = SHOWN_ORDER.map((name) => describeSection(name, kept[name], all[name].length));
  return {
    result: toAnswer("brief", [heading, ...sections, ending], { ...cited, date, turnCount: state.turns, ...kept }),
    given: { briefs: [nameOfBrief(session)] },
  };
}

export const brief = async (scope: Scope, request: Parameters<AgentRequests["brief"]>[1]): Promise<Reply> =>
  briefOf(scope, await findSession(scope, request.session));
