// `keptlog search`, `show`, `blame` and `continue`. An agent can run them too, so they get what an agent would.

import { parseArgs } from "node:util";
import type { Answer, Caller } from "../../../lib/connection/agent-protocol";
import { print, printable, printJson } from "../output";
import { AGENT_NAMES, FOLDER_VARIABLE } from "./agent-names";
import { askAs, toBlameRequest } from "./ask";

const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
const COMMON = { json: flag, browser: text };

/** Each agent marks the commands that it runs. */
function thisCaller(): Caller {
  const [folder, { CLAUDECODE, CLAUDE_CODE_SESSION_ID, CODEX_THREAD_ID, OPENCODE }] = [process.cwd(), process.env];
  if (CODEX_THREAD_ID) return { agent: AGENT_NAMES.codex, folder, sessionId: CODEX_THREAD_ID };
  if (CLAUDECODE) return { agent: AGENT_NAMES["claude-code"], folder, sessionId: CLAUDE_CODE_SESSION_ID || undefined };
  const own = process.env[FOLDER_VARIABLE];
  return { agent: own || OPENCODE ? AGENT_NAMES.opencode : "A terminal", folder: own || folder };
}

/** The extension refuses what is not a whole number. JSON would turn NaN into null. */
const numberFrom = (typed: string | undefined): number | undefined =>
  typed === undefined ? typed : Number(typed) || 0;

function printAnswer(answer: Answer, asJson: boolean | undefined): number {
  if (asJson) printJson(answer.json);
  else print(answer.text);
  return 0;
}

export async function search(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: { ...COMMON, page: text }, allowPositionals: true });
  if (positionals.length === 0) throw new Error("Give the words: keptlog search WORDS");
  const request = { query: positionals.join(" "), page: numberFrom(values.page) };
  return printAnswer(await askAs(thisCaller(), "search", request, values.browser), values.json);
}

export async function show(args: string[]): Promise<number> {
  const options = { ...COMMON, turn: text, page: text };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [session, turn = values.turn, ...more] = positionals;
  if (!session || more.length > 0) throw new Error("Give a session's id, or “latest”: keptlog show SESSION [TURN]");
  const request = { session, turn: numberFrom(turn), page: numberFrom(values.page) };
  return printAnswer(await askAs(thisCaller(), "read", request, values.browser), values.json);
}

export async function blame(args: string[]): Promise<number> {
  const options = { ...COMMON, line: text, page: text };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [path, line = values.line, ...more] = positionals;
  if (!path || more.length > 0) throw new Error("Give one file, and perhaps a line: keptlog blame FILE[:LINE]");
  const request = { ...toBlameRequest(path, line), page: numberFrom(values.page) };
  return printAnswer(await askAs(thisCaller(), "blame", request, values.browser), values.json);
}

/** Only the command goes to standard output, so that a script can run it. */
export async function continueSession(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: { ...COMMON, in: text }, allowPositionals: true });
  const [session, ...more] = positionals;
  if (!session || !values.in || more.length > 0)
    throw new Error("Give a session's id, or “latest”, and the agent: keptlog continue SESSION --in codex");
  const continuation = await askAs(thisCaller(), "continue", { session, agent: values.in }, values.browser);
  if (values.json) printJson(continuation);
  else {
    console.error(printable(`The brief of session ${continuation.session} is ready, and is kept for a day. Run:\n`));
    print(continuation.command.replaceAll("\r", ""));
  }
  return 0;
}
