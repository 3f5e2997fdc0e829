// Handles the events that depend on an earlier one: a prompt's text arrives only when it is queued, and only a
// compaction's start event names its message. If the earlier event was missed, the session is read instead.
import { field, textField } from "../../../connection/fields";
import type { LiveChange } from "../../../transcript/changes";
import { appended, type Frame, idIn, ownId, timeOf, unread } from "./frame";
import { partId } from "./records";
import { FORMAT } from "./shapes";

/** A limit, because a queued prompt can contain megabytes of files and may never be delivered. */
const MAX_PENDING = 50;

function remember<T>(pending: Map<string, T>, key: string, value: T): void {
  pending.set(key, value);
  const [oldest] = pending.keys();
  if (pending.size > MAX_PENDING && oldest !== undefined) pending.delete(oldest);
}

function take<T>(pending: Map<string, T>, key: string): T | undefined {
  const value = pending.get(key);
  pending.delete(key);
  return value;
}

interface Compaction {
  id: string;
  type: "compaction";
  time: { created: number };
  metadata?: unknown;
}

/** Returns the handler for one stream. It returns undefined for an event of another kind. */
export function createPendingChanges(): (frame: Frame) => LiveChange | LiveChange[] | undefined {
  /** Queued prompts, by the id that their message will have. */
  const inbox = new Map<string, unknown>();
  /** Running compactions, by session id. */
  const compactions = new Map<string, Compaction>();

  function delivered(frame: Frame): LiveChange | LiveChange[] {
    const id = idIn(frame, "inboxID");
    const item = take(inbox, id);
    const type = textField(item, "type");
    if (type === "compaction" || type === "move") return [];
    if (type !== "user" && type !== "synthetic") return unread(frame);
    return appended(frame, Object.assign({}, field(item, "payload"), { id, type, time: { created: timeOf(frame) } }));
  }

  function compactionEnded(frame: Frame): LiveChange[] {
    const { sessionId, event } = frame;
    const { reason, model, native, text: summary, cost, tokens } = frame.data;
    const begun = take(compactions, sessionId);
    const compacted: LiveChange = { kind: "compacted", sessionId };
    if (!begun) return [unread(frame), compacted];
    const metadata = event.metadata ? Object.assign({}, begun.metadata, event.metadata) : begun.metadata;
    const ended = { status: "completed", metadata, reason, model, native, summary, cost, tokens };
    return [...appended(frame, { ...begun, ...ended }), compacted];
  }

  return (frame) => {
    const { sessionId, data, event } = frame;
    switch (frame.type) {
      case "inbox.enqueued":
        remember(inbox, idIn(frame, "inboxID"), data.item);
        return [];
      case "inbox.cancelled":
        inbox.delete(idIn(frame, "inboxID"));
        return [];
      case "inbox.delivered":
        return delivered(frame);
      case "compaction.started": {
        const id = textField(data, "inputID") ?? ownId(frame);
        const begun: Compaction = {
          id,
          type: "compaction",
          time: { created: timeOf(frame) },
          metadata: event.metadata,
        };
        remember(compactions, sessionId, begun);
        return appended(frame, { ...begun, status: "running", reason: data.reason, summary: "" });
      }
      case "compaction.delta": {
        const [messageId, text] = [compactions.get(sessionId)?.id, textField(data, "text")];
        if (!messageId || !text) return [];
        return { kind: "delta", sessionId, messageId, format: FORMAT, partId: partId(messageId, "text", 0), text };
      }
      case "compaction.ended":
        return compactionEnded(frame);
      case "compaction.failed":
        compactions.delete(sessionId);
        return unread(frame);
      default:
        return undefined;
    }
  };
}
