// What a test or the demo can do with either version of OpenCode.
import type { Step } from "./model.ts";

type Call = NonNullable<Step["tools"]>[number];

/** A prompt or an answer, as the engine returns it. */
export interface Said {
  id: string;
  /** Each text that its speaker wrote, and the id of each tool call. */
  holds: string[];
}

export interface AgentSession {
  id: string;
  /** Prompts, and resolves when the turn has ended. */
  say(prompt: string, ...steps: Step[]): Promise<unknown>;
  /** Prompts, and resolves at once. */
  start(prompt: string, ...steps: Step[]): Promise<unknown>;
  abort(): Promise<unknown>;
  post<T>(route: string, body?: object): Promise<T>;
  said(): Promise<Said[]>;
}

export interface Agent<Session extends AgentSession = AgentSession> {
  url: string;
  home: string;
  project: string;
  /** Calls of its own tools, for the scripted model to make. */
  tools: {
    shell(command: string): Call;
    read(path: string): Call;
    write(path: string, content: string): Call;
    edit(path: string, oldString: string, newString: string): Call;
    subagent(description: string, prompt: string): Call;
  };
  api<T>(method: string, path: string, body?: object): Promise<T>;
  session(title: string, directory?: string): Promise<Session>;
  /** Continues a session that the engine already has. */
  resume(id: string, directory?: string): Session;
  /** A second `opencode` process on the same home. */
  cli(...args: string[]): Promise<string>;
  start(): Promise<void>;
  /** SIGKILL. `start` brings it back on the same port and home. */
  stop(): Promise<void>;
}
