// Messages in OpenViking's shape, both ways.
import * as v from "valibot";
import { textField } from "../../connection/fields";
import { digest } from "../../transcript/digest";
import type { HeldRow } from "../destination";
import type { Content, Outgoing } from "../outgoing";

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

export function toRow(message: Outgoing, directory: string): object {
  return {
    role: message.role,
    parts: message.parts.map((part) => toPart(part.content)),
    created_at: new Date(message.created).toISOString(),
    source_message_ids: [message.id, revisionOf(message), ...message.parts.map((part) => part.mark)],
    turn_id: message.turnId,
    message_kind: message.role === "user" ? "user_query" : "assistant_step",
    // The official plugin's name for a project, so that its recall finds what we deliver.
    peer_id: directory.replace(/[^A-Za-z0-9]/g, "-") || undefined,
  };
}

const RowSchema = v.object({
  id: v.string(),
  parts: v.optional(v.array(v.unknown()), []),
  source_message_ids: v.nullish(v.array(v.string()), []),
});

/** Undefined if the file is torn. Lines end at "\n" only: text can hold U+2028. */
export function fromFile(file: string): HeldRow[] | undefined {
  try {
    return file.split("\n").flatMap((line) => {
      if (!line.trim()) return [];
      const row = v.parse(RowSchema, JSON.parse(line));
      const [id, revision, ...marks] = row.source_message_ids;
      const excerpt = (textField(row.parts[0], "text") ?? textField(row.parts[0], "tool_name") ?? "").slice(0, 200);
      return { rowId: row.id, messageId: revision?.startsWith(`${id}#`) ? id : undefined, marks, excerpt };
    });
  } catch {
    return undefined;
  }
}

/** `<message id>#<hash of the parts sent with it>`. */
const revisionOf = ({ id, parts }: Outgoing): string => `${id}#${digest(parts.map((part) => part.mark).join())}`;
