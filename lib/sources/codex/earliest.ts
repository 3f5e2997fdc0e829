// Until September 2025 a Codex file contained the model's raw items, with no envelope, timestamps or events.

import { listField, textField } from "../../connection/fields";
import type { Line } from "../jsonl/reader";
import { addedLengthOf } from "./injected";

export const isBareHeader = (line: Line): boolean =>
  !line.type && !!line.id && !!line.timestamp && "instructions" in line;

const textsIn = (items: unknown[]): string => items.flatMap((item) => textField(item, "text") ?? []).join("\n");

/** Converts such a line to the form that later versions write. */
export function toCurrentLineFormat(line: Line, time: number): Line {
  const as = (type: string, payload: object): Line => ({ timestamp: new Date(time).toISOString(), type, payload });
  if (isBareHeader(line)) return { timestamp: line.timestamp, type: "session_meta", payload: line };
  if (line.record_type) return { type: "session_state" };
  if (line.type === "reasoning")
    return as("event_msg", { type: "agent_reasoning", text: textsIn(listField(line, "summary")) });
  if (line.type !== "message")
    return /_call(?:_output)?$/.test(textField(line, "type") ?? "") ? as("response_item", line) : line;
  const message = textsIn(listField(line, "content"));
  if (line.role === "assistant") return as("event_msg", { type: "agent_message", message });
  if (line.role === "user" && addedLengthOf(message) < message.trimEnd().length)
    return as("event_msg", { type: "user_message", message });
  return as("turn_context", { cwd: message.match(/(?:<cwd>|Current working directory: )([^<\n]+)/)?.[1] });
}
