// The text of a message, in the pieces that the page shows it in, so that whatever is found can be pointed at.

import { leavesOf, plainTextOf, sectionsOf } from "../format/call-sections";
import { describeDelegation } from "../format/shown";
import { type Block, callsIn, isSpeakerText, speakerTextsIn, type ToolCall } from "../transcript/blocks";
import type { FullMessage, Incident } from "../transcript/records";

/** Those that show once it is opened. */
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

/** Input that a diff or a list stands for, less what the diff was made from. */
function unshownIn(call: ToolCall): string[] {
  if (call.edits.length + call.todos.length + call.questions.length === 0) return [];
  const written = new Set(call.edits.flatMap(({ before, after }) => [before, after]));
  return leavesOf(call.input).flatMap(([, text]) => (written.has(text) ? [] : text));
}

/** A question shows with its tool call, a stop with its message, and an error that the message holds only once. */
export const shownIncidents = (incidents: readonly Incident[], { message }: FullMessage): Incident[] =>
  incidents.filter(
    ({ kind, text }) =>
      kind !== "question" && kind !== "aborted" && (kind === "retry" || text !== message.about?.error?.message),
  );

/** All of a message that search looks at: what its speaker said, what else the page shows, and the rest. */
export function textOfMessage(
  full: FullMessage,
  incidents: readonly Incident[],
): Record<"said" | "other" | "unshown", string> {
  const { message, blocks } = full;
  const error = message.about?.error;
  const other = [
    ...blocks.filter((block) => !isSpeakerText(block)).flatMap(piecesOf),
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
