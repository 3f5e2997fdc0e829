// A made-up session, in terms that each agent's writer turns into that agent's own files.
import { createHash } from "node:crypto";

export type DemoAgent = "claude-code" | "codex" | "opencode";

export type Step =
  | { kind: "think"; text: string }
  | { kind: "say"; text: string }
  | { kind: "read"; file: string; text: string }
  | { kind: "run"; command: string; output: string; exitCode?: number }
  | { kind: "edit"; file: string; before: string; after: string }
  /** Only Claude Code's writer shows these three. */
  | { kind: "screenshot"; url: string; png: string }
  | { kind: "subagent"; story: Story }
  | { kind: "compact"; summary: string }
  | { kind: "fail"; message: string }
  | { kind: "stop" };

export interface Turn {
  /** A built-in slash command that the user runs before the prompt, with its output. */
  command?: [name: string, output: string];
  prompt: string;
  /** A picture that the user pastes, as base64. */
  png?: string;
  /** What a memory plugin adds to the prompt. Only Claude Code's writer shows it. */
  recalled?: string;
  steps: Step[];
}

export interface Story {
  id: string;
  agent: DemoAgent;
  model: string;
  folder: string;
  branch: string;
  title?: string;
  began: number;
  turns: Turn[];
  /** The session that this one continues. Its lines are copied first. */
  forkOf?: Story;
}

/** The files of an agent's folder, by their paths in it. */
export type Files = Map<string, string>;

export const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex");
export const uuidOf = (text: string): string =>
  hashOf(text).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");

export const jsonLines = (lines: object[]): string => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** The time and the size of the context as a story goes on. The same story always gives the same figures. */
export function startMeter(began: number): {
  after(seconds: number): number;
  request(): { cached: number; fresh: number; output: number };
  compact(): void;
} {
  let [time, context, count] = [began, 16_000, 0];
  const vary = (amount: number): number => Math.round(amount * (0.4 + ((++count * 37) % 23) / 16));
  return {
    after: (seconds) => (time += vary(seconds * 1000)),
    request() {
      const [cached, fresh] = [context, vary(1800)];
      context += fresh;
      return { cached, fresh, output: vary(420) };
    },
    compact: () => void (context = 19_000),
  };
}
