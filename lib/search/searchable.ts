// Extracts a message's text in the same pieces that the page displays, so that every match can be highlighted.

import { isInputReplaced, leavesOf, plainTextOf, sectionsOf } from "../format/call-sections";
import { describeDelegation } from "../format/shown";
import { type Block, callsIn, isSpeakerText, speakerTextsIn, type ToolCall } from "../transcript/blocks";
import type { Incident } from "../transcript/incident";
import type { FullMessage } from "../transcript/message";

/** The texts that appear when a tool call is expanded. */
export const piecesInCall = (call: ToolCall): string[] => sectionsOf(call).map(plainTextOf);

export function piecesOf(block: Block): string[] {
  switch (block.type) {
    case "tool": {
      const { name, attachments, todos, questions } = block.call;
      const asked = questions.flatMap(({ question, options, answers }) => [
        question,
        options.join(" / "),
        answers.join(", "),
      ]);
      return [
        name,
        ...piecesInCall(block.call),
        ...attachments.map((file) => file.name ?? ""),
        ...todos.map(({ content }) => content),
        ...asked,
      ];
    }
    case "attachment":
      return [block.name ?? ""];
    case "delegation":
      return [describeDelegation(block), block.text];
    case "note":
      return block.of === "retry" ? [block.reason] : [];
    case "compaction":
      return [];
    default:
      return [block.text];
  }
}

/** The input that the page replaces with a diff or a list, without the text that the diff already contains. */
function unshownIn(call: ToolCall): string[] {
  if (!isInputReplaced(call)) return [];
  const written = new Set(call.edits.flatMap(({ before, after }) => [before, after]));
  return leavesOf(call.input).flatMap(([, text]) => (written.has(text) ? [] : text));
}

/**
 * Omits questions (shown with their tool call), stops (shown with their message), and errors that the message itself
 * has.
 */
export const shownIncidents = (incidents: readonly Incident[], { message }: FullMessage): Incident[] =>
  incidents.filter(
    ({ kind, text }) =>
      kind !== "question" && kind !== "aborted" && (kind === "retry" || text !== message.about?.error?.message),
  );

/** What Keptlog gave an agent is found where it was first said. */
const isFromKeptlog = (block: Block): boolean => block.type === "recalled" && !!block.byKeptlog;

/**
 * A message's searchable text in three parts: what its author wrote, what else the page shows, and what it does not
 * show.
 */
export function textOfMessage(
  full: FullMessage,
  incidents: readonly Incident[],
): Record<"said" | "other" | "unshown", string> {
  const { message, blocks } = full;
  const error = message.about?.error;
  const other = [
    ...blocks.filter((block) => !isSpeakerText(block) && !isFromKeptlog(block)).flatMap(piecesOf),
    error?.aborted ? "" : error?.message,
    ...shownIncidents(incidents, full).map((incident) => incident.text),
  ];
  const joined = (texts: (string | undefined)[]): string => texts.flatMap((text) => (text ? `${text}\n` : [])).join("");
  return {
    said: joined(speakerTextsIn(blocks)),
    other: joined(other),
    unshown: joined(callsIn(blocks).flatMap(unshownIn)),
  };
}
