import type { JSX } from "preact";
import { describeExtraction } from "../../lib/delivery/model/commit";
import { type DeliveryStatus, rejectedMessageId, whyPending } from "../../lib/delivery/model/explain-state";
import { plural } from "../../lib/format/plural";
import { number } from "../../lib/format/units";
import { isPrivate } from "../../lib/privacy/local";
import type { SessionId } from "../../lib/transcript/ids";
import { type Session, titleOf } from "../../lib/transcript/session";
import { sessionLink } from "../../lib/view/routes";
import { useCurrentTabSession } from "../../lib/view/sessions";
import { useDeliveryStatus } from "../../lib/view/status";
import { Icon, type IconName } from "../ui/icon";
import { PageLink } from "../ui/page-link";

const SHOWN = 3;

function summaryOf(deliveryStatus: DeliveryStatus): [tone: string, icon: IconName, words: string] {
  const { session, link, commits, outbox, config } = deliveryStatus;
  if (session.unrecordable) return ["warn", "warn", "not recordable"];
  if (link?.mismatch) return ["error", "error", "mismatch"];
  if (rejectedMessageId(deliveryStatus)) return ["error", "error", "blocked"];
  if (session.readRetry?.cause && !session.deletedAt) return ["error", "error", "cannot be read"];
  if (session.counts.pending > 0) return ["warn", "pending", whyPending(deliveryStatus, outbox.length > 0)];
  if (session.counts.committed === 0 && isPrivate(session, config)) return ["dim", "private", "private"];
  if (session.counts.committed === 0) return ["dim", "local", session.counts.local > 0 ? "not sent" : "empty"];
  const open = commits.findLast(({ extraction }) => extraction.state !== "done")?.extraction;
  if (open?.state === "failed") return ["error", "error", describeExtraction(open)];
  const last = commits.at(-1)?.extraction;
  if (last?.state === "done" && last.off) return ["warn", "warn", describeExtraction(last)];
  const memories = commits.reduce(
    (sum, { extraction }) => sum + (extraction.state === "done" ? extraction.memories.length : 0),
    0,
  );
  return ["ok", "ok", open ? describeExtraction(open) : plural(memories, "memory", "memories")];
}

function Recent({ id, current }: { id: SessionId; current: boolean }): JSX.Element {
  const deliveryStatus = useDeliveryStatus(id);
  if (!deliveryStatus) return <li />;
  const { session } = deliveryStatus;
  const { committed, pending } = session.counts;
  const [tone, icon, words] = summaryOf(deliveryStatus);
  const trouble =
    rejectedMessageId(deliveryStatus) ??
    deliveryStatus.link?.verified?.missing[0] ??
    (session.lastError ? session.last?.id : undefined);
  return (
    <li>
      <PageLink
        class="row"
        page="sessions"
        hash={sessionLink(id, trouble)}
        data-session-id={id}
        title={session.lastError}
      >
        <span class="clip">{titleOf(session)}</span>
        {session.lastError && (
          <span class="tag warn">
            <Icon name="error" />
            failed
          </span>
        )}
        {current && <span class="tag dim">this tab</span>}
        <span class="grow" />
        <span class={`tag ${tone}`}>
          <Icon name={icon} />
          {words}
        </span>
        <span class="dim figure" title="Committed, of all that is to be sent">
          {number(committed)}/{number(committed + pending)}
        </span>
      </PageLink>
    </li>
  );
}

/** The `working` sessions are listed elsewhere, and take their room from this list. */
export function RecentSessions({ sessions, working }: { sessions: Session[]; working: Session[] }): JSX.Element | null {
  const current = useCurrentTabSession();
  const here = sessions.filter(({ id }) => id === current);
  const others = sessions.filter(({ id, parentId, about }) => id !== current && !parentId && !about?.byProgram);
  const shown = [...here, ...others]
    .filter((session) => !working.includes(session))
    .slice(0, Math.max(1, SHOWN - working.length));
  if (shown.length === 0) return null;
  return (
    <ul class="plain recent" aria-label="Recent sessions">
      {shown.map(({ id }) => (
        <Recent key={id} id={id} current={id === current} />
      ))}
    </ul>
  );
}
