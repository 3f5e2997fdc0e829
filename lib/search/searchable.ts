import { textField } from "../connection/fields";
import { withoutAnsi } from "../format/terminal";
import { type PartData, readError } from "../sources/opencode-1/shapes";
import { toolOutput } from "../transcript/parts";
import type { Mark, Message, Part } from "../transcript/records";

/** The values themselves, so that code is found as it was written and not as JSON escapes it. */
function leaves(value: unknown): string[] {
  return typeof value === "object" && value !== null
    ? Object.values(value).flatMap(leaves)
    : value == null
      ? []
      : [String(value)];
}

export function textOfPart(data: PartData): string {
  if (data.type === "tool") return [data.tool, ...leaves(data.state?.input), withoutAnsi(toolOutput(data))].join("\n");
  if (data.type === "retry") return readError(data.error).message;
  return data.text ?? textField(data, "filename") ?? textField(data, "prompt") ?? "";
}

/** All of a message that search looks at. */
export function textOfMessage({ info }: Message, parts: readonly Part[], marks: readonly Mark[]): string {
  const error = info?.error ? readError(info.error).message : "";
  return [...parts.map(({ data }) => textOfPart(data)), error, ...marks.map((mark) => mark.text)]
    .filter(Boolean)
    .join("\n");
}
