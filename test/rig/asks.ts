// Making either OpenCode wait for its user, and answering it as its own UI does.
import { join } from "node:path";
import type { Agent } from "./agent.ts";
import { makeProject } from "./opencode-home.ts";
import { scratch } from "./process.ts";

/** Its agent must ask before it runs `rm`. */
export const askingProject = (): string =>
  makeProject(join(scratch("work"), "shop"), {
    "opencode.json": JSON.stringify({ permission: { bash: { "*": "allow", "rm *": "ask" } } }),
  });

const OPTIONS = ["Postgres", "SQLite"].map((label) => ({ label, description: label }));

/** A call for the scripted model to make. */
export const QUESTION = {
  name: "question",
  args: { questions: [{ question: "Which database?", header: "Database", options: OPTIONS }] },
};

type Request = { id: string; sessionID: string };

async function replyOn1({ api, project }: Agent, id: string): Promise<void> {
  const query = `?directory=${encodeURIComponent(project)}`;
  for (const [route, reply] of Object.entries({ permission: { reply: "once" }, question: { answers: [["SQLite"]] } }))
    for (const request of await api<Request[]>("GET", `/${route}${query}`))
      if (request.sessionID === id) await api("POST", `/${route}/${request.id}/reply${query}`, reply);
}

async function replyOn2({ api }: Agent, id: string): Promise<void> {
  for (const [route, reply] of Object.entries({ permission: { decision: "once" }, form: { answer: { q0: "SQLite" } } }))
    for (const request of (await api<{ data: Request[] }>("GET", `/api/session/${id}/${route}`)).data)
      await api("POST", `/api/session/${id}/${route}/${request.id}/reply`, reply);
}

/** Allows or answers all that a session waits for. */
export const reply = (engine: Agent, id: string): Promise<void> =>
  ("password" in engine ? replyOn2 : replyOn1)(engine, id);
