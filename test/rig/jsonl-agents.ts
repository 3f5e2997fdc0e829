// The real Claude Code and Codex, from the project's own install, in a scratch home and on the scripted model.
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "../../scripts/tools.ts";
import type { AgentModel, Step } from "./agent-model.ts";
import { own, scratch, WINDOWS } from "./process.ts";

export interface Workplace {
  home: string;
  /** A repository, where the agents run unless they are told otherwise. */
  project: string;
  model: AgentModel;
}

export interface Options {
  resume?: string;
  fork?: boolean;
  folder?: string;
  args?: string[];
  /** Presses Ctrl-C. */
  signal?: AbortSignal;
}

export interface JsonlAgent {
  format: string;
  /** Resolves when the agent has ended its turn and exited. */
  say(place: Workplace, prompt: string, options?: Options): Promise<{ id: string; file: string; output: string }>;
  /** Starts one of the agent's commands. */
  start(place: Workplace, args: string[], folder?: string): ChildProcessWithoutNullStreams;
  /** The model's step that runs a command. */
  shell(command: string): Step;
}

const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
/** Whatever is not for the model goes to a port where nothing listens. */
const OFFLINE = { HTTP_PROXY: "http://127.0.0.1:2", HTTPS_PROXY: "http://127.0.0.1:2", NO_PROXY: "127.0.0.1" };

export const git = (folder: string, ...args: string[]): string =>
  String(
    execFileSync("git", ["-c", "user.name=dev", "-c", "user.email=dev@example.com", ...args], {
      cwd: folder,
      env: { PATH: WINDOWS ? process.env.PATH : PATH, GIT_CONFIG_NOSYSTEM: "1" },
      stdio: "pipe",
    }),
  );

export function newRepository(folder: string, origin?: string): string {
  mkdirSync(folder, { recursive: true });
  git(folder, "init");
  git(folder, "commit", "--allow-empty", "-m", "Begin");
  if (origin) git(folder, "remote", "add", "origin", origin);
  return folder;
}

export function newWorkplace(model: AgentModel): Workplace {
  const home = realpathSync(scratch("agent-home"));
  return { home, model, project: newRepository(join(home, "app"), "git@example.com:Acme/app.git") };
}

/** Nothing of this process's environment reaches the agent, so it cannot find a real login or settings. */
function start(command: string[], cwd: string, env: object): ChildProcessWithoutNullStreams {
  const [bin = "", ...args] = command;
  const child = spawn(bin, args, { cwd, env: { PATH, ...OFFLINE, ...env }, detached: true });
  own(child);
  return child;
}

export async function outputOf(child: ChildProcessWithoutNullStreams, signal?: AbortSignal): Promise<string> {
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (piece) => (output += piece));
  signal?.addEventListener("abort", () => child.kill("SIGINT"));
  child.stdin.end();
  await once(child, "close");
  return output;
}

function sessionIn(output: string, pattern: RegExp, folder: string): { id: string; file: string; output: string } {
  const id = output.match(pattern)?.[1];
  const name =
    id && readdirSync(folder, { recursive: true, encoding: "utf8" }).find((path) => path.endsWith(`${id}.jsonl`));
  if (!id || !name) throw new Error(`No session began: ${output}`);
  return { id, file: join(folder, name), output };
}

const CLAUDE = join(ROOT, `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`);

export const claude: JsonlAgent = {
  format: "claude-code",
  start: ({ home, project, model }, args, folder = project) =>
    start([CLAUDE, ...args], folder, {
      HOME: home,
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: "sk-ant-made-up",
      CLAUDE_CODE_MAX_RETRIES: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    }),
  async say(place, prompt, { resume, fork, folder, args = [], signal } = {}) {
    const session = [...(resume ? ["--resume", resume] : []), ...(fork ? ["--fork-session"] : [])];
    const flags = ["--output-format", "stream-json", "--verbose", "--allowedTools", "Bash,Read,Edit,Write"];
    const output = await outputOf(claude.start(place, ["-p", prompt, ...session, ...flags, ...args], folder), signal);
    return sessionIn(output, /"session_id":"([^"]+)"/, join(place.home, ".claude/projects"));
  },
  shell: (command) => ({ tools: [{ name: "Bash", args: { command } }] }),
};

const codexConfig = (url: string): string => `model = "gpt-6.2-sol"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "SCRIPTED_KEY", wire_api = "responses", request_max_retries = 1, stream_max_retries = 1 }
`;

export const codex: JsonlAgent = {
  format: "codex",
  start({ home, project, model }, args, folder = project) {
    mkdirSync(join(home, ".codex"), { recursive: true });
    const config = join(home, ".codex/config.toml");
    // What `keptlog setup` has added stays.
    const tables = existsSync(config) ? (readFileSync(config, "utf8").match(/\n\[[\s\S]*/)?.[0] ?? "") : "";
    writeFileSync(config, codexConfig(model.url) + tables);
    const program = join(ROOT, "node_modules/@openai/codex/bin/codex.js");
    return start([process.execPath, program, ...args], folder, { HOME: home, SCRIPTED_KEY: "made-up" });
  },
  async say(place, prompt, { resume, fork, folder, args = [], signal } = {}) {
    const session = resume ? [fork ? "fork" : "resume", resume] : [];
    const command = ["exec", "--json", "--skip-git-repo-check", ...args, ...session, prompt];
    const output = await outputOf(codex.start(place, command, folder), signal);
    return sessionIn(output, /"thread_id":"([^"]+)"/, join(place.home, ".codex/sessions"));
  },
  shell: (cmd) => ({ tools: [{ name: "exec", args: `text(await tools.exec_command(${JSON.stringify({ cmd })}))` }] }),
};

export const JSONL_AGENTS = [claude, codex];

/** Runs Claude Code as an editor does, which is asked for permissions. Returns a function that grants the first. */
export function claudeAsking(place: Workplace, prompt: string): () => Promise<string> {
  const formats = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
  const child = claude.start(place, [
    "-p",
    ...formats,
    "--permission-prompt-tool",
    "stdio",
    "--permission-mode",
    "default",
  ]);
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`);
  let output = "";
  child.stdout.on("data", (piece) => (output += piece));
  send({ type: "user", message: { role: "user", content: prompt } });
  return () => {
    const asked = JSON.parse(output.split("\n").find((line) => line.includes('"can_use_tool"')) ?? "");
    const response = { behavior: "allow", updatedInput: asked.request.input };
    send({ type: "control_response", response: { subtype: "success", request_id: asked.request_id, response } });
    return outputOf(child);
  };
}

/** Has Codex import the sessions that Claude Code has in this home, as its desktop app does. */
export async function importIntoCodex(place: Workplace): Promise<void> {
  const child = codex.start(place, ["app-server"]);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function send(request: object, isReply: (message: { id?: number; method?: string }) => boolean) {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.error) throw new Error(message.error.message);
      if (isReply(message)) return message.result;
    }
  }
  const clientInfo = { name: "keptlog-tests", version: "0" };
  await send(
    { id: 1, method: "initialize", params: { clientInfo, capabilities: { experimentalApi: true } } },
    ({ id }) => id === 1,
  );
  const { items } = await send(
    { id: 2, method: "externalAgentConfig/detect", params: { includeHome: true } },
    ({ id }) => id === 2,
  );
  const migrationItems = items.filter(({ itemType }: { itemType: string }) => itemType === "SESSIONS");
  await send(
    { id: 3, method: "externalAgentConfig/import", params: { migrationItems } },
    ({ method }) => !!method?.endsWith("import/completed"),
  );
  await outputOf(child);
}
