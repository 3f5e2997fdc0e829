// `keptlog hook AGENT`, which an agent runs at a session's start and on each prompt. Claude Code and Codex share its
// input and output, and the OpenCode plugin uses them too. It always exits with 0, within `RECALL_LIMIT_MS`.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { MAX_PROMPT_LENGTH, RECALL_LIMIT_MS, type RecallAnswer } from "../../../lib/connection/agent-protocol";
import { errorMessage } from "../../../lib/connection/failure";
import { field, textField } from "../../../lib/connection/fields";
import { briefInPrompt } from "../../../lib/transcript/brief-file";
import { hash64 } from "../../../lib/transcript/hash";
import { PRIVATE_FOLDER, removeOlderThan } from "../../files";
import { thisMachine } from "../../install/systems";
import { NotRunning } from "../extension";
import { AGENT_KEYS, AGENT_NAMES, type AgentKey } from "./agent-names";
import { askAs, ownFolders } from "./ask";
import { hasPluginRecall } from "./plugin-recall";

/** The time that it takes to print and exit, with a margin. */
const EXIT_MS = 150;
const NOTICES_KEPT_MS = 30 * 86_400_000;

const NOT_RUNNING = "Keptlog is not running, so no memories are recalled. Open the browser that has it.";
const TOO_SLOW = "Keptlog did not answer in time, so no memories were recalled. If this lasts, run “keptlog status”.";

/** The brief that the prompt names. The agent then need not ask for permission to read its file. */
function briefFor(prompt: string): string | undefined {
  const { fileName } = briefInPrompt(prompt) ?? {};
  const file = fileName && join(ownFolders().briefs, fileName);
  return file && existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
}

async function recallFor(agent: AgentKey, input: unknown): Promise<RecallAnswer> {
  const [prompt, source] = [textField(input, "prompt"), textField(input, "source")];
  const folder = textField(input, "cwd") || process.cwd();
  const caller = { agent: AGENT_NAMES[agent], folder, sessionId: textField(input, "session_id") };
  // A fork has what its origin was given at its start.
  const isStart =
    source !== "fork" &&
    (field(input, "hook_event_name") === "SessionStart" || field(input, "is_first_prompt") === true);
  const answer = await askAs(caller, "recall", {
    start: isStart ? (source === "compact" ? "compacted" : "begun") : undefined,
    prompt: prompt?.slice(0, MAX_PROMPT_LENGTH),
    isCut: (prompt?.length ?? 0) > MAX_PROMPT_LENGTH,
    isBesidePlugin:
      field(input, "has_openviking_plugin") === true || (await hasPluginRecall(agent, thisMachine(), folder)),
  });
  return answer.allowsBrief ? { context: briefFor(prompt ?? "") } : answer;
}

/** An empty file marks each notice that a session has had. */
function isFirstTime(notice: string, input: unknown): boolean {
  const { notices } = ownFolders();
  try {
    mkdirSync(notices, { recursive: true, mode: PRIVATE_FOLDER });
    writeFileSync(join(notices, hash64(`${textField(input, "session_id")} ${notice}`)), "", { flag: "wx" });
    removeOlderThan(notices, NOTICES_KEPT_MS);
    return true;
  } catch {
    return false;
  }
}

function outputFor(input: unknown, { context, notice }: RecallAnswer): object {
  return {
    systemMessage: notice && isFirstTime(notice, input) ? notice : undefined,
    hookSpecificOutput: context && { hookEventName: textField(input, "hook_event_name"), additionalContext: context },
  };
}

export async function hook([name]: string[]): Promise<number> {
  const agent = AGENT_KEYS.find((key) => key === name);
  let input: unknown;
  async function answer(): Promise<RecallAnswer> {
    if (!agent) throw new Error(`Its hook must name one of ${AGENT_KEYS.join(", ")}.`);
    input = await json(process.stdin);
    return recallFor(agent, input);
  }
  const answered = answer().catch((error: unknown) => ({
    notice: error instanceof NotRunning ? NOT_RUNNING : `Keptlog recalled nothing. ${errorMessage(error)}`,
  }));
  const late = new Promise<RecallAnswer>((resolve) =>
    setTimeout(resolve, RECALL_LIMIT_MS - EXIT_MS - 1000 * process.uptime(), { notice: TOO_SLOW }),
  );
  const recalled = await Promise.race([answered, late]);
  // It exits at once, because a request may still be open.
  process.stdout.write(JSON.stringify(outputFor(input, recalled)), () => process.exit(0));
  return 0;
}
