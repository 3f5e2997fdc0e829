// A session's outline: a few small fields of each message, so that a whole session can be scanned without its bodies.
import type { Position } from "./ids";
import type { Incident } from "./incident";
import type { Message } from "./message";
import { beginsTurn } from "./message";

export interface MessageOutline
  extends Position,
    Pick<Message, "preview" | "failure" | "starred" | "compaction" | "created" | "state"> {
  removed: boolean;
  /** If this message is a finished summary, the id of its compaction message. */
  summaryOf?: string;
  beginsTurn: boolean;
  ended: number;
  /** In dollars. */
  cost: number;
  model?: string;
  /** The agent reported tokens for the message, but no cost. */
  lacksCost: boolean;
}

export function toMessageOutline(message: Message): MessageOutline {
  const { id, order, created, state, preview, failure, starred, compaction, removedAt, about } = message;
  const summarises = about?.summary && about.whole && !about.error;
  return {
    id,
    order,
    created,
    state,
    preview,
    failure,
    starred,
    compaction,
    removed: removedAt !== undefined,
    summaryOf: (summarises && about.replyTo) || undefined,
    beginsTurn: beginsTurn(message),
    // Only answers count, because a model switch or a manual compaction can come hours after the turn ended.
    ended: about?.role === "assistant" && !about.summary ? (about.completed ?? created) : 0,
    cost: about?.cost ?? 0,
    model: about?.model,
    lacksCost: !about?.cost && Object.values(about?.tokens ?? {}).some(Boolean),
  };
}

export interface OutlineItem extends Position {
  kind: "prompt" | "failure" | "retry" | "compaction" | "star";
  text: string;
}

export function outlineOf(outlines: readonly MessageOutline[], incidents: readonly Incident[]): OutlineItem[] {
  const incidentByMessage = new Map(
    incidents
      .filter(({ kind }) => kind === "error" || kind === "retry")
      .sort((a, b) => b.kind.localeCompare(a.kind))
      .map((incident) => [incident.messageId, incident]),
  );
  return outlines.flatMap(({ id, order, preview, failure, starred, compaction }) => {
    const incident = incidentByMessage.get(id);
    const items: [OutlineItem["kind"], string | false | undefined][] = [
      ["prompt", preview],
      ["compaction", compaction && "Compacted"],
      [
        "retry",
        incident?.kind === "retry" && (incident.count > 1 ? `${incident.text} ×${incident.count}` : incident.text),
      ],
      ["failure", failure ?? (incident?.kind === "error" && incident.text)],
      ["star", starred && "Starred"],
    ];
    return items.flatMap(([kind, text]) => (text ? { id, order, kind, text } : []));
  });
}
