// Separates the user's words from the text that Claude Code adds to a prompt, or writes in its place. Codex's source
// uses this too, because Codex can import Claude Code's sessions.

import { field, textField } from "../../connection/fields";
import { withoutAnsi } from "../../format/ansi";
import type { Block, BlockContent } from "../../transcript/blocks";
import { countOpenPrivateSpans } from "../../transcript/tagged-spans";
import { wrappedEndOf, wrappedStartOf } from "../../transcript/wrappers";
import { planBlock, promptBlocks } from "./records";

const CONTEXT_TAG_NAMES = "system-reminder|ide_opened_file|ide_selection|ide_diagnostics|user-prompt-submit-hook";
const GENERATED_TAG_NAMES =
  "(?:command|local-command|bash)-[a-z]+|task-notification|(?:teammate|cross-session|agent)-message|webhook-payload|scheduled-task";

const OPENING = new RegExp(`<(${CONTEXT_TAG_NAMES})>`, "g");
const ONLY_CONTEXT = new RegExp(`^<(${CONTEXT_TAG_NAMES})>[^]*</\\1>$`);
const STARTS_GENERATED = new RegExp(`^\\s*<(?:${GENERATED_TAG_NAMES})[ >]`);

/** The tags that editors and other front ends put around the user's words, in the same text. */
const FRONT_END_TAGS =
  /^(?:ide_\w+|system[_-](?:instructions?|note|reminder)|session-context|launch-selected-element|preview-annotation-context)$/;

/** The openings of prompts that Claude Code writes itself. Some versions do not flag them. */
const GENERATED_PROMPT =
  /^(?:Another Claude session sent a message|[^\n]{1,80} sent a message[^\n]{0,40}:\s*<[\w-]+[ >]|This session is being continued from a previous conversation|Caveat: The messages below were generated|\w+ hook feedback:\n|Base directory for this skill: |\[SUGGESTION MODE|Your task is to create a detailed summary of [^\n.]{0,40}conversation)/;

/** `line` is the transcript line that contained the prompt, or just its flags. */
export const isTyped = (line: unknown): boolean =>
  field(line, "origin", "kind") === "human" || field(line, "promptSource") === "typed";

export const isGeneratedPrompt = (text: string, line: unknown): boolean =>
  !isTyped(line) && GENERATED_PROMPT.test(text);

/**
 * A slash command that prompts the model starts with `<command-message>`. A built-in one starts with `<command-name>`.
 */
export const isPromptCommand = (text: string): boolean => text.startsWith("<command-message>");

/** Format 6 did not store the line's `planContent` flag, so the text around the plan is checked too. */
const isPlan = (text: string, line: unknown): boolean =>
  text.startsWith("Implement the following plan:\n") &&
  (!!field(line, "hasPlan") || /transcript at: .+\.jsonl/.test(text));

/** If a session starts with a plan, returns the id of the session that wrote the plan. */
export const authorOfPlan = (text: string, line: unknown): string | undefined =>
  isPlan(text, line) ? text.match(/transcript at: .*[\\/]([\w-]+)\.jsonl/)?.[1] : undefined;

export const isInterruption = (text: string): boolean => text.startsWith("[Request interrupted by user");

export const isShellCommand = (text: string): boolean => text.startsWith("<bash-input>");

/**
 * Takes one piece from `splitInjected`. A typed prompt may quote the agent's tags, so it counts only if it ends with a
 * tag too.
 */
export const isInjected = (text: string, line: unknown): boolean =>
  ONLY_CONTEXT.test(text) || (STARTS_GENERATED.test(text) && (!isTyped(line) || text.trimEnd().endsWith(">")));

/**
 * Splits a text into its reminder elements and the text between them. A tag that is never closed counts as typed text.
 */
export function splitInjected(text: string): string[] {
  const pieces: string[] = [];
  const unclosed = new Set<string | undefined>();
  let [from, scanned, openPrivateSpans] = [0, 0, 0];
  for (const { index, 1: tag } of text.matchAll(OPENING)) {
    if (index < from || unclosed.has(tag)) continue;
    [openPrivateSpans, scanned] = [countOpenPrivateSpans(text.slice(scanned, index), openPrivateSpans), index];
    if (openPrivateSpans > 0) continue;
    const end = text.indexOf(`</${tag}>`, index);
    if (end < 0) {
      unclosed.add(tag);
      continue;
    }
    scanned = end + `</${tag}>`.length;
    pieces.push(text.slice(from, index), text.slice(index, scanned));
    from = scanned;
  }
  return pieces.length === 0 ? [text] : [...pieces, text.slice(from)].map((piece) => piece.trim()).filter(Boolean);
}

/** Removes the reminders before and after a tool's output. One in the middle is part of what the tool read. */
export function withoutReminders(output: string): string {
  const pieces = splitInjected(output);
  const isToolOutput = (piece: string): boolean => !ONLY_CONTEXT.test(piece);
  if (pieces.every((piece, i) => isToolOutput(piece) || (i > 0 && i < pieces.length - 1))) return output;
  return pieces.slice(Math.max(0, pieces.findIndex(isToolOutput)), pieces.findLastIndex(isToolOutput) + 1).join("\n");
}

export function inTag(text: string, tag: string): string | undefined {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start >= 0 && end > start ? text.slice(start + `<${tag}>`.length, end) : undefined;
}

/** Removes the tags around a command, or around its output. */
function unwrapped(text: string): string {
  if (!STARTS_GENERATED.test(text)) return text;
  const [name, shell] = [inTag(text, "command-name"), inTag(text, "bash-input")];
  if (name !== undefined) return `${name} ${inTag(text, "command-args") ?? ""}`.trim();
  if (shell !== undefined) return `! ${shell}`;
  return withoutAnsi(text.replace(/<\/?(?:bash|local-command)-(?:stdout|stderr|caveat)>/g, "\n")).trim();
}

type TextContent = Extract<BlockContent, { type: "text" }>;

const COMMAND_PIECES: [TextContent["command"], RegExp][] = [
  ["note", /^\s*(?:<local-command-caveat>|Caveat: The messages below were generated)/],
  ["input", /^\s*<(?:command-name|bash-input)>/],
  ["output", /^\s*<(?:bash|local-command)-std(?:out|err)>/],
];

/** Text that Claude Code wrote into the conversation. */
export const addedText = (text: string): TextContent & { added: true } => ({
  type: "text",
  text: unwrapped(text),
  command: COMMAND_PIECES.find(([, start]) => start.test(text))?.[0],
  added: true,
});

export const isFlaggedAsProgram = (line: unknown): boolean =>
  !!field(line, "isMeta") ||
  (textField(line, "origin", "kind") ?? "human") !== "human" ||
  field(line, "promptSource") === "system";

/** A SessionStart hook runs before the prompt that its text belongs to. */
export const isOfSessionStart = (line: unknown): boolean =>
  !!textField(line, "attachment", "hookName")?.startsWith("SessionStart");

/** Takes one piece from `splitInjected`. `mayBePrompt` is false if the message is known not to be the user's. */
export function readUserText(id: string, text: string, line: unknown, mayBePrompt: boolean): Block[] {
  const isPrompt = mayBePrompt && !isFlaggedAsProgram(line) && !isGeneratedPrompt(text, line);
  if (isPrompt && isPromptCommand(text)) return [{ type: "text", id, text: unwrapped(text) }];
  if (!isPrompt || isInjected(text, line)) return [{ ...addedText(text), id }];
  if (isPlan(text, line)) return [planBlock(id, text)];
  return promptBlocks(id, text, wrappedStartOf(text, FRONT_END_TAGS), wrappedEndOf(text, FRONT_END_TAGS));
}

/**
 * An imported prompt has only its text, including whatever was added around the user's words, and none of its line's
 * flags.
 */
export const readImportedPrompt = (id: string, text: string): Block[] =>
  splitInjected(text).flatMap((piece, i) =>
    readUserText(i === 0 ? id : `${id}.${i}`, piece, undefined, !isInterruption(piece)),
  );
