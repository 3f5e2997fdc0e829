// A session in brief, one small item for each message.
import { byPosition, type Position } from "./ids";
import { type Incident, isReverted, type Message, type Session } from "./records";

export interface Brief extends Position, Pick<Message, "preview" | "failure" | "starred" | "compaction"> {
  removed: boolean;
  /** The compaction that this is a finished summary of. */
  summaryOf?: string;
}

export function briefOf({ id, order, preview, failure, starred, compaction, removedAt, about }: Message): Brief {
  const summarises = about?.summary && about.whole && !about.error;
  return {
    id,
    order,
    preview,
    failure,
    starred,
    compaction,
    removed: removedAt !== undefined,
    summaryOf: (summarises && about.replyTo) || undefined,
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

/** Whether the engine would still put a message before the model: the last summary, its kept tail, and what follows. */
export function modelSees(
  briefs: readonly Brief[],
  session: Session,
): { from?: Position; has: (message: Message) => boolean } {
  const standing = briefs.filter(
    (brief) => !brief.removed && !(session.revertedFrom && byPosition(brief, session.revertedFrom) >= 0),
  );
  const compactionId = standing.findLast((brief) => brief.summaryOf)?.summaryOf;
  const boundary = standing.find(({ id }) => id === compactionId);
  const from = standing.find(({ id }) => id === boundary?.compaction?.tailStartId) ?? boundary;
  return {
    from,
    has: (message) => !message.removedAt && !isReverted(message, session) && (!from || byPosition(message, from) >= 0),
  };
}
