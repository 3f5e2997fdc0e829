import { withoutAnsi } from "../format/ansi";
import type { Block, ToolCall } from "../transcript/blocks";
import type { FullMessage, Incident } from "../transcript/records";

/** The values themselves, so that code is found as it was written and not as JSON escapes it. */
function leaves(value: unknown): string[] {
  if (value == null) return [];
  return typeof value === "object" ? Object.values(value).flatMap(leaves) : [String(value)];
}

export const textOfCall = ({ name, input, output }: ToolCall): string =>
  [name, ...leaves(input), withoutAnsi(output)].join("\n");

export function textOfBlock(block: Block): string {
  switch (block.type) {
    case "tool":
      return textOfCall(block.call);
    case "attachment":
      return block.name ?? "";
    case "note":
      return block.of === "retry" ? block.reason : "";
    case "compaction":
      return "";
    default:
      return block.text;
  }
}

/** All of a message that search looks at. */
export function textOfMessage({ message, blocks }: FullMessage, incidents: readonly Incident[]): string {
  const texts = [
    ...blocks.map(textOfBlock),
    message.about?.error?.message,
    ...incidents.map((incident) => incident.text),
  ];
  return texts.filter(Boolean).join("\n");
}
