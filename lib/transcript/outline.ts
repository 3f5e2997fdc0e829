// A session in brief, one small item for each message.
import type { Position } from "./ids";
import { beginsTurn, type Incident, type Message } from "./records";

export interface Brief
  extends Position,
    Pick<Message, "preview" | "failure" | "starred" | "compaction" | "created" | "state"> {
  removed: boolean;
  /** The compaction that this is a finished summary of. */
  summaryOf?: string;
  beginsTurn: boolean;
  ended: number;
  /** In dollars. */
  cost: number;
  model?: string;
  /** It came with tokens, and no cost. */
  isUncosted: boolean;
}

export function briefOf(message: Message): Brief {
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
    // A change of model, or a compaction that the user asks for, can come hours after the answer.
    ended: about?.role === "assistant" && !about.summary ? (about.completed ?? created) : 0,
    cost: about?.cost ?? 0,
    model: about?.model,
    isUncosted: !about?.cost && Object.values(about?.tokens ?? {}).some(Boolean),
  };
}

export interface OutlineItem extends Position {
  kind: "prompt" | "failure" | "retry" | "compaction" | "star";
  text: string;
}

export function outlineOf(briefs: readonly Brief[], incidents: readonly Incident[]): OutlineItem[] {
  const troubles = new Map(
    incidents
      .filter(({ kind }) => kind === "error" || kind === "retry")
      .sort((a, b) => b.kind.localeCompare(a.kind))
      .map((incident) => [incident.messageId, incident]),
  );
  return briefs.flatMap(({ id, order, preview, failure, starred, compaction }) => {
    const incident = troubles.get(id);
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
