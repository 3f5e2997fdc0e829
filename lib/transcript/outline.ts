// A session in brief, one small item for each message.
import { byPosition, type Position } from "./ids";
import { isReverted, type Mark, type Message, type Session } from "./records";

export interface Brief extends Position, Pick<Message, "preview" | "failure" | "starred" | "compaction"> {
  removed: boolean;
  /** The compaction that this is a finished summary of. */
  summaryOf?: string;
}

export function briefOf({ id, created, preview, failure, starred, compaction, removedAt, info }: Message): Brief {
  const summarises = info?.summary === true && info.time.completed != null && !info.error;
  return {
    id,
    created,
    preview,
    failure,
    starred,
    compaction,
    removed: removedAt !== undefined,
    summaryOf: (summarises && info.parentID) || undefined,
  };
}

export interface OutlineItem extends Position {
  kind: "prompt" | "failure" | "retry" | "compaction" | "star";
  text: string;
}

export function outlineOf(briefs: readonly Brief[], marks: readonly Mark[]): OutlineItem[] {
  const troubles = new Map(
    marks
      .filter(({ kind }) => kind === "error" || kind === "retry")
      .sort((a, b) => b.kind.localeCompare(a.kind))
      .map((mark) => [mark.messageId, mark]),
  );
  return briefs.flatMap(({ id, created, preview, failure, starred, compaction }) => {
    const mark = troubles.get(id);
    const items: [OutlineItem["kind"], string | false | undefined][] = [
      ["prompt", preview],
      ["compaction", compaction && "Compacted"],
      ["retry", mark?.kind === "retry" && (mark.count > 1 ? `${mark.text} ×${mark.count}` : mark.text)],
      ["failure", failure ?? (mark?.kind === "error" && mark.text)],
      ["star", starred && "Starred"],
    ];
    return items.flatMap(([kind, text]) => (text ? { id, created, kind, text } : []));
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
