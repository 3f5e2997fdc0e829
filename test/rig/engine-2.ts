// The real OpenCode 2, offline, as the shared service of a scratch home.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/tools.ts";
import type { Agent, AgentSession, Said } from "./agent.ts";
import type { Model } from "./model.ts";
import { makeProject, prepareHome, runCli } from "./opencode-home.ts";
import { freePort, type Service, scratch, startService, until } from "./process.ts";

const BIN = join(ROOT, "node_modules/@opencode/cli/bin/opencode.exe");

export interface Engine2Message {
  id: string;
  type: string;
  time: { created: number; completed?: number };
  text?: string;
  content?: { type: string; id?: string; text?: string }[];
}

export interface Engine2Session extends AgentSession {
  /** Resolves when the session is no longer running. */
  idle(): Promise<unknown>;
  /** All the session's messages, in the engine's order. */
  messages(): Promise<Engine2Message[]>;
}

/** `start` waits for the upgrade, if OpenCode 1 has used the home. */
export interface Engine2 extends Agent<Engine2Session> {
  /** The service generates its password at its first start, and stores it in its home folder. */
  password(): string;
  /** A link as `opencode pair` prints it. `origin` is where the browser finds the service. */
  pairingLink(origin?: string): Promise<string>;
}

const TOOLS: Agent["tools"] = {
  shell: (command) => ({ name: "shell", args: { command } }),
  read: (path) => ({ name: "read", args: { path } }),
  write: (path, content) => ({ name: "write", args: { path, content } }),
  edit: (path, oldString, newString) => ({ name: "edit", args: { path, oldString, newString } }),
  subagent: (description, prompt) => ({ name: "subagent", args: { description, prompt, agent: "general" } }),
};

function toSaid({ id, type, text, content = [{ type: "text", text }] }: Engine2Message): Said | never[] {
  if (type !== "user" && type !== "assistant") return [];
  return {
    id,
    holds: content.flatMap((item) => item.id ?? (item.type === "text" && item.text?.trim() ? item.text : [])),
  };
}

function sessionOf(engine: Engine2, model: Model, id: string): Engine2Session {
  const session: Engine2Session = {
    id,
    post: (route, body = {}) => engine.api("POST", `/api/session/${id}${route}`, body),
    idle: () => engine.api("POST", `/api/experimental/session/${id}/wait`),
    start(text, ...steps) {
      if (steps.length) model.script(text, ...steps);
      return session.post("/prompt", { text });
    },
    say: (text, ...steps) => session.start(text, ...steps).then(session.idle),
    async messages() {
      const all: Engine2Message[] = [];
      for (let query = "order=asc"; ; ) {
        const path = `/api/session/${id}/message?limit=200&${query}`;
        const { data, cursor } = await engine.api<{ data: Engine2Message[]; cursor: { next: string } }>("GET", path);
        all.push(...data);
        if (data.length < 200) return all;
        query = `cursor=${cursor.next}`;
      }
    },
    said: async () => (await session.messages()).flatMap(toSaid),
    abort: () => session.post("/interrupt"),
  };
  return session;
}

export async function startEngine2(
  model: Model,
  { home = scratch("home"), project = makeProject(join(scratch("work"), "app")) } = {},
): Promise<Engine2> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = prepareHome(home, model);
  let service: Service | undefined;

  const engine: Engine2 = {
    url,
    home,
    project,
    tools: TOOLS,
    password: () => JSON.parse(readFileSync(join(home, ".config/opencode/service.json"), "utf8")).password,
    async api(method, path, body) {
      const authorization = `Basic ${btoa(`opencode:${engine.password()}`)}`;
      const headers = { authorization, ...(body && { "content-type": "application/json" }) };
      const res = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
      const text = await res.text();
      if (!res.ok) throw new Error(`${method} ${path}: ${res.status} ${text}`);
      return text && JSON.parse(text);
    },
    async session(title, directory = project) {
      const body = { title, location: { directory } };
      return engine.resume((await engine.api<{ data: { id: string } }>("POST", "/api/session", body)).data.id);
    },
    resume: (id) => sessionOf(engine, model, id),
    pairingLink: async (origin = url) =>
      `${origin}/auth/connect/${(await engine.api<{ code: string }>("POST", "/api/pair")).code}`,
    async cli(...args) {
      // With the service down, a client starts a detached one, which nothing here could stop.
      if (!service) throw new Error("The service is not running");
      service.assertRunning();
      return runCli(BIN, args, project, env);
    },
    async start() {
      const started = startService(BIN, ["serve", "--service", "--port", String(port)], project, env);
      service = started;
      const upgrade = (): Promise<{ status: string } | undefined> =>
        engine.api<{ status: string }>("GET", "/api/experimental/migration/v1").catch(() => undefined);
      await until("the service to be ready", async () => {
        started.assertRunning();
        return started.output().includes("listening on") && (await upgrade())?.status === "completed";
      });
    },
    stop: async () => service?.stop(),
  };
  await engine.start();
  return engine;
}
