// The real OpenCode 1, offline, on a scratch home.

import { join } from "node:path";
import { ROOT } from "../../scripts/tools.ts";
import type { Agent, AgentSession, Said } from "./agent.ts";
import type { Model, Step } from "./model.ts";
import { makeProject, prepareHome, runCli } from "./opencode-home.ts";
import { freePort, type Service, scratch, startService, until } from "./process.ts";

const BIN = join(ROOT, "node_modules/opencode-ai/bin/opencode.exe");

export interface EngineMessage {
  info: { id: string; role: string; time: { created: number; completed?: number } };
  parts: { id: string; type: string; text?: string; synthetic?: boolean; callID?: string }[];
}

export interface EngineSession extends AgentSession {
  messages(): Promise<EngineMessage[]>;
}

export type Engine = Agent<EngineSession>;

const TOOLS: Agent["tools"] = {
  shell: (command) => ({ name: "bash", args: { command, description: "Run a command" } }),
  read: (filePath) => ({ name: "read", args: { filePath } }),
  write: (filePath, content) => ({ name: "write", args: { filePath, content } }),
  edit: (filePath, oldString, newString) => ({ name: "edit", args: { filePath, oldString, newString } }),
  subagent: (description, prompt) => ({ name: "task", args: { description, prompt, subagent_type: "general" } }),
};

const toSaid = ({ info, parts }: EngineMessage): Said => ({
  id: info.id,
  holds: parts.flatMap(
    ({ type, text, synthetic, callID }) => callID ?? (type === "text" && !synthetic && text?.trim() ? text : []),
  ),
});

export interface EngineOptions {
  port?: number;
  home?: string;
  project?: string;
  username?: string;
  password?: string;
}

const queryFor = (directory: string): string => `?directory=${encodeURIComponent(directory)}`;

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
    tools: TOOLS,
    api,
    async session(title, directory = project) {
      const { id } = await api<{ id: string }>("POST", `/session${queryFor(directory)}`, { title });
      return engine.resume(id, directory);
    },
    resume(id, directory = project) {
      const query = queryFor(directory);
      const post = <T>(route: string, body: object = {}): Promise<T> =>
        api("POST", `/session/${id}${route}${query}`, body);
      const prompt =
        (route: string) =>
        (text: string, ...steps: Step[]) => {
          if (steps.length) model.script(text, ...steps);
          return post(route, { parts: [{ type: "text", text }] });
        };
      const messages = (): Promise<EngineMessage[]> => api("GET", `/session/${id}/message`);
      const said = async (): Promise<Said[]> => (await messages()).map(toSaid);
      return {
        id,
        post,
        messages,
        said,
        abort: () => post("/abort"),
        say: prompt("/message"),
        start: prompt("/prompt_async"),
      };
    },
    cli: (...args) => runCli(BIN, args, project, env),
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
