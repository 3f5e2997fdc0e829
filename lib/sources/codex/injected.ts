// Separates the user's words from the text that Codex, its desktop app or an editor adds to a prompt, or writes in its
// place.

import { field, textField } from "../../connection/fields";
import { wrappedStartOf } from "../../transcript/wrappers";
import { REQUEST_HEADING } from "./shapes";

export const INJECTED_TAGS =
  /^(?:environment_context|user_(?:instructions|shell_command|action)|turn_aborted|subagent_notification|(?:codex|realtime)_delegation|codex_internal_context|goal_context|hook_prompt|skill|heartbeat|recommended_plugins|in-app-browser-context)$/;
const GENERATED_PROMPT = /^\s*# AGENTS\.md instructions(?: for [^\n]*)?\n/;
/** Editors list attached files, selected code and open tabs under headings, followed by a heading for the request. */
const CONTEXT = /^\s*[#<][\s\S]*\n## My request(?: for Codex)?:/;

/** The length of the leading text that the user did not type. */
export function addedLengthOf(text: string): number {
  if (text.endsWith(REQUEST_HEADING) || GENERATED_PROMPT.test(text)) return text.length;
  return text.match(CONTEXT)?.[0].length ?? wrappedStartOf(text, INJECTED_TAGS);
}

/** Codex stores a slash command's template as the prompt, and does not record the command. */
const TEMPLATES: [command: string, template: RegExp][] = [
  ["/review", /^Review the (?:current )?code changes [^\n]* provide prioritized(?:, actionable)? findings\.$/i],
  ["/init", /^Generate a file named AGENTS\.md that serves as a contributor guide for this repository\.\n/],
];

export const commandOf = (text: string): string | undefined =>
  TEMPLATES.find(([, template]) => template.test(text))?.[0];

export const isPlan = (text: string): boolean =>
  /^(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below)/.test(text);

export const isImportedTurn = (turnId: string | undefined): boolean => !!turnId?.startsWith("external-import-turn-");
/** Codex writes this after the last turn that it imported from another agent. */
export const END_OF_IMPORT = "<EXTERNAL SESSION IMPORTED>";
/** Codex imports the other agent's tool calls as text. */
export const isImportedCall = (text: string): boolean => text.startsWith("[external_agent_tool_");

/** Removes the placeholders for content that Codex could not import, such as an image. */
export const withoutImportNotes = (text: string): string =>
  text.replace(/\[external unsupported block: [\w-]+\]\s*/g, "").trimEnd();

/** Whether a session's header says that Codex started it for its own use, for example to review a command. */
export function isStartedByProgram(header: unknown): boolean {
  const subagent = field(header, "source", "subagent");
  if (field(header, "source", "internal") || (subagent && !field(subagent, "thread_spawn"))) return true;
  return /guardian|memory_consolidation/.test(textField(header, "thread_source") ?? "");
}

/** Whether a plugin's recall was made at a start or a resume, and so belongs to the next prompt. */
export const isOfSessionStart = (recalled: string): boolean => /^\s*<[\w-]+ [^>]*source="session-start"/.test(recalled);
