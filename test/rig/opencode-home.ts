// What both versions of OpenCode need to run offline: a project, a scratch home and a clean environment.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Model } from "./model.ts";
import { onPath } from "./process.ts";

/** OpenCode 2's default address. The browser rig redirects it to a test's own engine. */
export const SERVICE = "http://127.0.0.1:49374";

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

/** Writes a config that both versions read, and returns their environment variables. */
export function prepareHome(home: string, model: Model): NodeJS.ProcessEnv {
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
    // The scripted model recognizes a request for a title by these words.
    agent: { title: { prompt: "You are a title generator." } },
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

/** Runs one of an engine's commands to its end, and resolves with what it printed. */
export async function runCli(bin: string, args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<string> {
  const running = promisify(execFile)(bin, args, { cwd, env, timeout: 600_000, maxBuffer: 2 ** 30 });
  running.child.stdin?.end();
  return (await running).stdout;
}
