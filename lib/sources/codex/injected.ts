// Telling the user's words from what Codex, its desktop app or an editor puts in their place, or above them.

import { field, textField } from "../../connection/fields";
import { wrappedStartOf } from "../../transcript/wrappers";
import { REQUEST } from "./shapes";

export const OWN_TAGS =
  /^(?:environment_context|user_(?:instructions|shell_command|action)|turn_aborted|subagent_notification|(?:codex|realtime)_delegation|codex_internal_context|goal_context|hook_prompt|skill|heartbeat|recommended_plugins|in-app-browser-context)$/;
const OWN_PROMPT = /^\s*# AGENTS\.md instructions(?: for [^\n]*)?\n/;
/** Attached files, selected code and open tabs stand under headings, above one that announces the request. */
const CONTEXT = /^\s*[#<][\s\S]*\n## My request(?: for Codex)?:/;

/** How much of a prompt, from its start, the user did not type. */
export function addedLengthOf(text: string): number {
  if (text.endsWith(REQUEST) || OWN_PROMPT.test(text)) return text.length;
  return text.match(CONTEXT)?.[0].length ?? wrappedStartOf(text, OWN_TAGS);
}

/** Codex writes a command's template as the prompt, and does not note the command. */
const TEMPLATES: [command: string, template: RegExp][] = [
  ["/review", /^Review the (?:current )?code changes [^\n]* provide prioritized(?:, actionable)? findings\.$/i],
  ["/init", /^Generate a file named AGENTS\.md that serves as a contributor guide for this repository\.\n/],
];

export const commandOf = (text: string): string | undefined =>
  TEMPLATES.find(([, template]) => template.test(text))?.[0];

export const isPlan = (text: string): boolean =>
  /^(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below)/.test(text);

export const isImportedTurn = (turnId: string | undefined): boolean => !!turnId?.startsWith("external-import-turn-");
/** Follows the last turn that Codex has imported from another agent. */
export const END_OF_IMPORT = "<EXTERNAL SESSION IMPORTED>";
/** Codex imports that agent's tool calls as text. */
export const isImportedCall = (text: string): boolean => text.startsWith("[external_agent_tool_");

/** Less the notes that stand for what Codex could not import, such as a picture. */
export const withoutImportNotes = (text: string): string =>
  text.replace(/\[external unsupported block: [\w-]+\]\s*/g, "").trimEnd();

/** Whether a session's first line says that Codex started it for itself, as it does to review a command. */
export function isStartedByProgram(header: unknown): boolean {
  const subagent = field(header, "source", "subagent");
  if (field(header, "source", "internal") || (subagent && !field(subagent, "thread_spawn"))) return true;
  return /guardian|memory_consolidation/.test(textField(header, "thread_source") ?? "");
}

/** A plugin's recall at a start or a resume, which comes before the prompt that it goes with. */
export const isOfSessionStart = (recalled: string): boolean => /^\s*<[\w-]+ [^>]*source="session-start"/.test(recalled);
