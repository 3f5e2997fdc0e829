// Telling the user's words from what Claude Code puts in their place, or beside them. Codex imports its prompts.

import { field, textField } from "../connection/fields";
import type { Block } from "../transcript/blocks";
import { countOpenPrivateSpans } from "../transcript/spans";
import { wrappedEndOf, wrappedStartOf } from "../transcript/wrappers";
import { planBlock, promptBlocks } from "./journal-records";

const BESIDE = "system-reminder|ide_opened_file|ide_selection|ide_diagnostics|user-prompt-submit-hook";
const INSTEAD =
  "(?:command|local-command|bash)-[a-z]+|task-notification|(?:teammate|cross-session|agent)-message|webhook-payload|scheduled-task";

const OPENING = new RegExp(`<(${BESIDE})>`, "g");
const WHOLLY_BESIDE = new RegExp(`^<(${BESIDE})>[^]*</\\1>$`);
const BEGINS_INSTEAD = new RegExp(`^\\s*<(?:${INSTEAD})[ >]`);

/** What editors and other front ends put above the user's words, in the same text. */
const CONTEXT_TAGS =
  /^(?:ide_\w+|system[_-](?:instructions?|note|reminder)|session-context|launch-selected-element|preview-annotation-context)$/;

/** How Claude Code begins the prompts that it writes, and that some versions do not flag. */
const OWN_PROMPT =
  /^(?:Another Claude session sent a message|[^\n]{1,80} sent a message[^\n]{0,40}:\s*<[\w-]+[ >]|This session is being continued from a previous conversation|Caveat: The messages below were generated|\w+ hook feedback:\n|Base directory for this skill: |\[SUGGESTION MODE|Your task is to create a detailed summary of [^\n.]{0,40}conversation)/;

/** `line` has the flags of the line that a prompt came in. */
export const isTyped = (line: unknown): boolean =>
  field(line, "origin", "kind") === "human" || field(line, "promptSource") === "typed";

export const isOwnPrompt = (text: string, line: unknown): boolean => !isTyped(line) && OWN_PROMPT.test(text);

/** A command that is a prompt names its message first, and one that the agent carries out itself names the command. */
export const isPromptCommand = (text: string): boolean => text.startsWith("<command-message>");

/** An earlier release did not note the line's `planContent`, so the words around the plan count too. */
const isPlan = (text: string, line: unknown): boolean =>
  text.startsWith("Implement the following plan:\n") &&
  (!!field(line, "hasPlan") || /transcript at: .+\.jsonl/.test(text));

/** The session that wrote a plan, which a new one begins with. */
export const authorOfPlan = (text: string, line: unknown): string | undefined =>
  isPlan(text, line) ? text.match(/transcript at: .*[\\/]([\w-]+)\.jsonl/)?.[1] : undefined;

export const isInterruption = (text: string): boolean => text.startsWith("[Request interrupted by user");

export const isShellCommand = (text: string): boolean => text.startsWith("<bash-input>");

/** For a piece that `splitInjected` has given. People paste the agent's tags too, and ask about them. */
export const isInjected = (text: string, line: unknown): boolean =>
  WHOLLY_BESIDE.test(text) || (BEGINS_INSTEAD.test(text) && (!isTyped(line) || text.trimEnd().endsWith(">")));

/** Each closed reminder by itself, and the stretches between. A tag that is never closed is something that was typed. */
export function splitInjected(text: string): string[] {
  const pieces: string[] = [];
  const unclosed = new Set<string | undefined>();
  let [from, scanned, hidden] = [0, 0, 0];
  for (const { index, 1: tag } of text.matchAll(OPENING)) {
    if (index < from || unclosed.has(tag)) continue;
    [hidden, scanned] = [countOpenPrivateSpans(text.slice(scanned, index), hidden), index];
    if (hidden > 0) continue;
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

/** A tool's output, less the reminders that stand before or after it. One in its middle is a part of what was read. */
export function withoutReminders(output: string): string {
  const pieces = splitInjected(output);
  const isOwn = (piece: string): boolean => !WHOLLY_BESIDE.test(piece);
  if (pieces.every((piece, i) => isOwn(piece) || (i > 0 && i < pieces.length - 1))) return output;
  return pieces.slice(Math.max(0, pieces.findIndex(isOwn)), pieces.findLastIndex(isOwn) + 1).join("\n");
}

export function inTag(text: string, tag: string): string | undefined {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start >= 0 && end > start ? text.slice(start + `<${tag}>`.length, end) : undefined;
}

/** A command as it was typed, or what it printed, without the tags around it. */
export function unwrapped(text: string): string {
  if (!BEGINS_INSTEAD.test(text)) return text;
  const [name, shell] = [inTag(text, "command-name"), inTag(text, "bash-input")];
  if (name !== undefined) return `${name} ${inTag(text, "command-args") ?? ""}`.trim();
  if (shell !== undefined) return `! ${shell}`;
  return text.replace(/<\/?(?:bash|local-command)-std(?:out|err)>/g, "\n").trim();
}

export const isFlaggedAsProgram = (line: unknown): boolean =>
  !!field(line, "isMeta") ||
  (textField(line, "origin", "kind") ?? "human") !== "human" ||
  field(line, "promptSource") === "system";

/** Such a hook runs before the prompt that its text goes with. */
export const isOfSessionStart = (line: unknown): boolean =>
  !!textField(line, "attachment", "hookName")?.startsWith("SessionStart");

/** For a piece that `splitInjected` has given. Unless it `mayBePrompt`, its message is known not to be the user's. */
export function readUserText(id: string, text: string, line: unknown, mayBePrompt: boolean): Block[] {
  const isPrompt = mayBePrompt && !isFlaggedAsProgram(line) && !isOwnPrompt(text, line);
  if (isPrompt && isPromptCommand(text)) return [{ type: "text", id, text: unwrapped(text) }];
  if (!isPrompt || isInjected(text, line)) return [{ type: "text", id, text: unwrapped(text), added: true }];
  if (isPlan(text, line)) return [planBlock(id, text)];
  return promptBlocks(id, text, wrappedStartOf(text, CONTEXT_TAGS), wrappedEndOf(text, CONTEXT_TAGS));
}

/** An import has the bare text of a prompt, with all that stood around the user's words, and none of its line's flags. */
export const readImportedPrompt = (id: string, text: string): Block[] =>
  splitInjected(text).flatMap((piece, i) =>
    readUserText(i === 0 ? id : `${id}.${i}`, piece, undefined, !isInterruption(piece)),
  );
