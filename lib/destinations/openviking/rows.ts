// Converts messages to and from OpenViking's row format.

import * as v from "valibot";
import { field, textField } from "../../connection/fields";
import { hash64 } from "../../transcript/hash";
import { MASK } from "../../transcript/placeholders";
import type { FullRow, ServerRow } from "../destination";
import type { Content, OutgoingMessage } from "../outgoing";
import { textsOf } from "../outgoing";
import { PLACEHOLDER } from "./addresses";

function toPart(content: Content): object {
  if (content.type === "text") return content;
  const { callId, name, input, output, status, durationMs } = content;
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  return {
    type: "tool",
    tool_id: callId,
    tool_name: name,
    tool_input: isObject ? input : { input },
    tool_output: output,
    tool_status: status,
    duration_ms: durationMs,
  };
}

/** The server files an event under the date in its timestamp, so that must be the local date. */
function inLocalTime(time: number): string {
  const ahead = -Math.round(new Date(time).getTimezoneOffset());
  if (ahead === 0) return new Date(time).toISOString();
  const offset = new Date(Math.abs(ahead) * 60_000).toISOString().slice(11, 16);
  return new Date(time + ahead * 60_000).toISOString().replace("Z", (ahead > 0 ? "+" : "-") + offset);
}

export function toRow(message: OutgoingMessage, peer: string | undefined): object {
  return {
    role: message.role,
    parts: message.parts.map((part) => toPart(part.content)),
    created_at: inLocalTime(message.created),
    source_message_ids: [message.id, revisionOf(message), ...message.parts.map((part) => part.mark)],
    turn_id: message.turnId,
    message_kind: message.role === "user" ? "user_query" : "assistant_step",
    peer_id: peer,
  };
}

const RowSchema = v.object({
  id: v.string(),
  role: v.optional(v.string(), ""),
  parts: v.optional(v.array(v.unknown()), []),
  source_message_ids: v.nullish(v.array(v.string()), []),
});

type Row = v.InferOutput<typeof RowSchema>;

/** Undefined if the file is damaged. Lines are split only at a line feed, because text can contain U+2028. */
export function rowsIn(file: string): Row[] | undefined {
  try {
    return file.split("\n").flatMap((line) => (line.trim() ? v.parse(RowSchema, JSON.parse(line)) : []));
  } catch {
    return undefined;
  }
}

export function toServerRow(row: Row): ServerRow {
  const [id, revision, ...partKeys] = row.source_message_ids;
  const excerpt = (textField(row.parts[0], "text") ?? textField(row.parts[0], "tool_name") ?? "").slice(0, 200);
  return {
    rowId: row.id,
    role: row.role,
    messageId: revision?.startsWith(`${id}#`) ? id : undefined,
    marks: partKeys,
    excerpt,
  };
}

function toContent(part: unknown): Content {
  // A placeholder remains in the text if its value has been removed from the vault.
  const text = (name: string): string => (textField(part, name) ?? "").replace(PLACEHOLDER, MASK);
  if (text("type") !== "tool") return { type: "text", text: text("text") };
  return {
    type: "tool",
    callId: text("tool_id"),
    name: text("tool_name"),
    input: field(part, "tool_input"),
    output: field(part, "tool_output_truncated") ? "" : text("tool_output"),
    status: text("tool_status"),
  };
}

export const toFullRow = (row: Row): FullRow => ({
  ...toServerRow(row),
  contents: row.parts.map(toContent),
});

/** `<message id>#<hash of the parts sent with it>`. */
const revisionOf = ({ id, parts }: OutgoingMessage): string => `${id}#${hash64(parts.map((part) => part.mark).join())}`;

/** A long tool output is stored in a separate file. */
export function conversationIn(path: string, text: string): string[] {
  if (path.includes("tool-results/") && path.endsWith(".txt")) return [text.replace(PLACEHOLDER, MASK)];
  if (!path.endsWith("messages.jsonl")) return [];
  return rowsIn(text)?.flatMap((row) => row.parts.map(toContent).flatMap(textsOf)) ?? [text];
}
