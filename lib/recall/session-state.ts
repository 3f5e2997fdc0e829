// Reads where a session's work stands, for its brief. No model is called: each fact is a piece of the transcript.

import { errorLineOf } from "../format/failures";
import { describeCallFailure } from "../format/shown";
import { interpret } from "../sources/registry";
import { storedPagesOf } from "../store/core/message-ranges";
import { subagentsOf } from "../store/core/sessions";
import type { Todo } from "../transcript/blocks";
import { briefInPrompt } from "../transcript/brief-file";
import { editsIn, relativePath } from "../transcript/files";
import { beginsTurn, type FullMessage, isVisible } from "../transcript/message";
import type { Session } from "../transcript/session";
import { type GivenCall, givenParts, masked, mayRead, type Scope, textIn } from "./scope";

/** The words with which a user sets a rule, and with which anyone announces a choice. English only. */
const RULE = /\b(?:don't|do not|never|always|must|prefer|stick (?:to|with)|no need)\b/i;
const CHOICE =
  /\b(?:decided?|decision|chose|agreed|settled? on|go(?:ing)? with|went with|instead of|rather than|(?:let's|we'll|we will|I'll|I will) (?:use|keep|drop|switch)|switch(?:ed|ing) to)\b/i;
const MAX_SENTENCE_LENGTH = 600;

/** Masked. */
export interface Fact {
  turn: number;
  text: string;
}

/** Each list is oldest first. */
export interface SessionState {
  turns: number;
  requests: Fact[];
  lastAnswer: Fact[];
  decisions: Fact[];
  files: string[];
  /** The commands whose latest run failed. */
  failing: Fact[];
  tasks: string[];
}

/** A key that is set again moves to the end. */
function setLast<Value>(map: Map<string, Value>, key: string, value: Value): void {
  map.delete(key);
  map.set(key, value);
}

const decisionsIn = (text: string, isPrompt: boolean): string[] =>
  text
    .split("```")
    .filter((_, i) => i % 2 === 0)
    .flatMap((prose) => prose.split(/(?<=[.!?])\s+|\n/))
    .filter((one) => one.length < MAX_SENTENCE_LENGTH && !one.endsWith("?"))
    .filter((one) => CHOICE.test(one) || (isPrompt && RULE.test(one)))
    .map((one) => `${isPrompt ? "User" : "Agent"}: ${one.replace(/^[\s*#>-]+/, "")}`);

async function* messagesIn({ ctx }: Scope, session: Session): AsyncGenerator<FullMessage> {
  for await (const page of storedPagesOf(ctx.db, session.id))
    for (const stored of page) if (isVisible(stored.message)) yield interpret(stored, session);
}

export async function readSessionState(scope: Scope, session: Session): Promise<SessionState> {
  const [decisions, failing] = [new Map<string, Fact>(), new Map<string, { turn: number; part: GivenCall }>()];
  const [files, tasks, requests] = [new Map<string, true>(), new Map<string, Todo>(), [] as Fact[]];
  let [begun, lastAnswer] = [0, [] as Fact[]];

  function noteCall(part: GivenCall, turn: number): void {
    const { kind, title, outcome, todos, task, questions } = part.call;
    if (kind === "shell" && outcome === "ok") failing.delete(title);
    if (kind === "shell" && outcome === "failed") setLast(failing, title, { turn, part });
    if (outcome !== "ok") return;
    if (todos.length > 0) tasks.clear();
    for (const [i, todo] of todos.entries()) tasks.set(`todo ${i}`, todo);
    if (task) {
      const before = tasks.get(task.id);
      tasks.set(task.id, {
        content: task.content ?? before?.content ?? "",
        status: task.status ?? before?.status ?? "pending",
      });
    }
    for (const { question, answers } of questions.filter((asked) => asked.answers.length > 0)) {
      const text = [question, answers.join(", ")].map((one) => masked(scope, one)).join(" User: ");
      setLast(decisions, text, { turn, text });
    }
  }
  function noteFiles({ blocks }: FullMessage, { directory }: Session): void {
    for (const { file } of editsIn(blocks, directory)) setLast(files, relativePath(session.directory, file), true);
  }

  for (const subagent of (await subagentsOf(scope.ctx.db, [session])).filter((one) => mayRead(scope, one)))
    for await (const full of messagesIn(scope, subagent))
      if (givenParts(scope, full, subagent).length > 0) noteFiles(full, subagent);
  for await (const full of messagesIn(scope, session)) {
    const isPrompt = beginsTurn(full.message);
    const [turn, parts] = [Math.max(1, (begun += Number(isPrompt))), givenParts(scope, full, session)];
    if (parts.length > 0) noteFiles(full, session);
    for (const part of parts) if (part.type === "call") noteCall(part, turn);
    const text = textIn(parts);
    if (!text || briefInPrompt(text)) continue;
    if (isPrompt) requests.push({ turn, text });
    else lastAnswer = [{ turn, text }];
    for (const decision of decisionsIn(text, isPrompt)) setLast(decisions, decision, { turn, text: decision });
  }
  return {
    turns: Math.max(1, begun),
    requests,
    lastAnswer,
    decisions: [...decisions.values()],
    files: [...files.keys()].map((file) => masked(scope, file)),
    failing: [...failing.values()].map(({ turn, part }) => ({
      turn,
      text: `${part.input().slice(0, 200)} → ${[describeCallFailure(part.call), errorLineOf(part.output())].filter(Boolean).join(": ")}`,
    })),
    tasks: [...tasks.values()]
      .filter(({ content, status }) => content && !/^(?:completed|cancelled|deleted)$/.test(status))
      .map(({ content, status }) => masked(scope, `${content} (${status.replace("_", " ")})`)),
  };
}
