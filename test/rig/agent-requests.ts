// Helpers to make either OpenCode ask for a permission or an answer, and to reply as its own UI does.
import { join } from "node:path";
import type { Agent } from "./agent.ts";
import { makeProject } from "./opencode-home.ts";
import { scratch } from "./process.ts";

/** A project in which the agent must ask before it runs `rm`. */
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

/** An open request, as the path and the body of the reply that allows or answers it. */
type OpenRequest = [path: string, reply: object];

async function openOn1({ api, project }: Agent, id: string): Promise<OpenRequest[]> {
  const query = `?directory=${encodeURIComponent(project)}`;
  const open: OpenRequest[] = [];
  for (const [route, reply] of Object.entries({ permission: { reply: "once" }, question: { answers: [["SQLite"]] } }))
    for (const request of await api<Request[]>("GET", `/${route}${query}`))
      if (request.sessionID === id) open.push([`/${route}/${request.id}/reply${query}`, reply]);
  return open;
}

async function openOn2({ api }: Agent, id: string): Promise<OpenRequest[]> {
  const open: OpenRequest[] = [];
  for (const [route, reply] of Object.entries({ permission: { decision: "once" }, form: { answer: { q0: "SQLite" } } }))
    for (const request of (await api<{ data: Request[] }>("GET", `/api/session/${id}/${route}`)).data)
      open.push([`/api/session/${id}/${route}/${request.id}/reply`, reply]);
  return open;
}

/** The permission requests and questions that a session is waiting on. */
export const openRequests = (engine: Agent, id: string): Promise<OpenRequest[]> =>
  ("password" in engine ? openOn2 : openOn1)(engine, id);

/** Allows or answers every request that a session is waiting on. */
export async function reply(engine: Agent, id: string): Promise<void> {
  for (const [path, body] of await openRequests(engine, id)) await engine.api("POST", path, body);
}
