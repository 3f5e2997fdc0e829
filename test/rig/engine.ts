// The real OpenCode, offline, on a scratch home.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../../scripts/tools.ts";
import type { Model, Step } from "./model.ts";
import { freePort, onPath, type Service, scratch, startService, until } from "./process.ts";

const BIN = join(ROOT, "node_modules/opencode-ai/bin/opencode.exe");

export interface EngineMessage {
  info: { id: string; role: string; time: { created: number; completed?: number } };
  parts: { id: string; type: string; text?: string; synthetic?: boolean }[];
}

export interface EngineSession {
  id: string;
  /** Prompts, and resolves when the turn has ended. */
  say(prompt: string, ...steps: Step[]): Promise<unknown>;
  /** Prompts, and resolves at once. */
  start(prompt: string, ...steps: Step[]): Promise<unknown>;
  post<T>(route: string, body?: object): Promise<T>;
  messages(): Promise<EngineMessage[]>;
}

export interface Engine {
  url: string;
  home: string;
  project: string;
  api<T>(method: string, path: string, body?: object): Promise<T>;
  session(title: string, directory?: string): Promise<EngineSession>;
  /** A second `opencode` process on the same database. */
  cli(...args: string[]): Promise<string>;
  start(): Promise<void>;
  /** SIGKILL. `start` brings it back on the same port and home. */
  stop(): Promise<void>;
}

/** The address at which an engine's own web UI shows a session. */
export const webTab = (origin: string, id: string): string =>
  `${origin}/server/${Buffer.from(origin).toString("base64url")}/session/${id}`;

export function makeProject(dir: string, files: Record<string, string> = { "README.md": "# App\n" }): string {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  if (!onPath("git")) return dir;
  const identity = ["-c", "user.name=demo", "-c", "user.email=demo@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", `Start ${dir}`]]) {
    execFileSync("git", [...identity, ...args], { cwd: dir, stdio: "ignore" });
  }
  return dir;
}

function prepareHome(home: string, model: Model): NodeJS.ProcessEnv {
  const scripted = {
    tool_call: true,
    reasoning: true,
    attachment: true,
    cost: { input: 3, output: 15 },
    limit: { context: 200_000, output: 8000 },
  };
  const lab = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: model.url, apiKey: "unused" },
    models: { scripted },
  };
  const config = {
    model: "lab/scripted",
    small_model: "lab/scripted",
    enabled_providers: ["lab"],
    autoupdate: false,
    share: "disabled",
    snapshot: false,
    lsp: false,
    formatter: false,
    provider: { lab },
  };
  mkdirSync(join(home, ".config/opencode"), { recursive: true });
  writeFileSync(join(home, ".config/opencode/opencode.json"), JSON.stringify(config));
  const off = [
    "AUTOUPDATE",
    "MODELS_FETCH",
    "LSP_DOWNLOAD",
    "DEFAULT_PLUGINS",
    "SHARE",
    "CLAUDE_CODE",
    "EXTERNAL_SKILLS",
  ];
  return {
    PATH: process.env.PATH,
    SYSTEMROOT: process.env.SYSTEMROOT,
    HOME: home,
    USERPROFILE: home,
    npm_config_offline: "true",
    ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
  };
}

export interface EngineOptions {
  port?: number;
  home?: string;
  project?: string;
  username?: string;
  password?: string;
}

export async function startEngine(model: Model, options: EngineOptions = {}): Promise<Engine> {
  const { home = scratch("home"), project = makeProject(join(scratch("work"), "app")), username, password } = options;
  const port = options.port ?? (await freePort());
  const url = `http://127.0.0.1:${port}`;
  const env = { ...prepareHome(home, model), OPENCODE_SERVER_USERNAME: username, OPENCODE_SERVER_PASSWORD: password };
  const authorization = `Basic ${Buffer.from(`${username ?? "opencode"}:${password}`).toString("base64")}`;
  let service: Service | undefined;

  async function api<T>(method: string, path: string, body?: object): Promise<T> {
    const headers = { "content-type": "application/json", ...(password && { authorization }) };
    const res = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await res.text();
    if (!res.ok) throw new Error(`${method} ${path}: ${res.status} ${text}`);
    return text && JSON.parse(text);
  }

  const engine: Engine = {
    url,
    home,
    project,
    api,
    async session(title, directory = project) {
      const query = `?directory=${encodeURIComponent(directory)}`;
      const { id } = await api<{ id: string }>("POST", `/session${query}`, { title });
      const post = <T>(route: string, body: object = {}): Promise<T> =>
        api("POST", `/session/${id}${route}${query}`, body);
      const prompt =
        (route: string) =>
        (text: string, ...steps: Step[]) => {
          if (steps.length) model.script(text, ...steps);
          return post(route, { parts: [{ type: "text", text }] });
        };
      const messages = (): Promise<EngineMessage[]> => api("GET", `/session/${id}/message`);
      return { id, post, messages, say: prompt("/message"), start: prompt("/prompt_async") };
    },
    async cli(...args) {
      const running = promisify(execFile)(BIN, args, { cwd: project, env, timeout: 600_000, maxBuffer: 2 ** 30 });
      running.child.stdin?.end();
      return (await running).stdout;
    },
    async start() {
      const started = startService(BIN, ["serve", "--hostname", "127.0.0.1", "--port", String(port)], project, env);
      service = started;
      await until("the engine to listen", () => {
        started.assertRunning();
        return started.output().includes("listening on");
      });
    },
    stop: async () => service?.stop(),
  };
  await engine.start();
  return engine;
}
