import { Fragment, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { explainState, type Standing } from "../../lib/alignment/explain-state";
import { dateTime, duration } from "../../lib/format/units";
import type { Brief } from "../../lib/transcript/outline";
import {
  type FullMessage,
  type Gap,
  groupByMessage,
  type Incident,
  isReverted,
  type Message,
} from "../../lib/transcript/records";
import { useLeftOut } from "../../lib/view/left-out";
import { useGaps } from "../../lib/view/transcript";
import { useTurnMemories } from "../../lib/view/turn-memories";
import { IncidentView, MessageView } from "./message";

interface MessagesProps {
  standing: Standing;
  messages: FullMessage[];
  incidents: Incident[];
  briefs: Brief[] | undefined;
  asModel: boolean;
  targetId: string | undefined;
  sought: RegExp | undefined;
}

/** A gap matters to a session only if something of it was said meanwhile. */
function gapBefore(gaps: Gap[], message: Message, previous: Message | undefined): Gap | undefined {
  const during = (gap: Gap, { created, about, liveAt }: Message): boolean =>
    created <= gap.to && (about?.completed ?? Math.max(created, about?.role === "user" ? 0 : liveAt)) >= gap.from;
  return message.imported
    ? undefined
    : gaps.find((gap) => during(gap, message) && !(previous && during(gap, previous)));
}

const dayOf = (message: Message | undefined): string | undefined => message && new Date(message.created).toDateString();

export function Messages({
  standing,
  messages,
  incidents,
  briefs,
  asModel,
  targetId,
  sought,
}: MessagesProps): JSX.Element {
  const { session } = standing;
  const gaps = useGaps(session.engine, messages[0]?.message.created);
  const rows = messages.map((full) => full.message);
  const leftOutOf = useLeftOut(session.id, rows, standing.config);
  const { given, taught } = useTurnMemories(session.id, rows, standing.config);
  const tails = useMemo(() => new Set(briefs?.map((brief) => brief.compaction?.tailStartId)), [briefs]);
  const incidentsOf = useMemo(() => groupByMessage(incidents), [incidents]);
  return (
    <>
      {incidentsOf.get("")?.map((incident) => (
        <IncidentView key={incident.id} incident={incident} />
      ))}
      {messages.map((full, i) => {
        const { message } = full;
        const previous = messages[i - 1]?.message;
        const gap = gapBefore(gaps, message, previous);
        const { masked = 0, cut = 0 } = leftOutOf(message) ?? {};
        return (
          <Fragment key={message.id}>
            {dayOf(message) !== dayOf(previous) && (
              <p class="divider">{new Date(message.created).toLocaleDateString(undefined, { dateStyle: "full" })}</p>
            )}
            {gap && (
              <p class="divider warn" data-gap>
                Not listening for {duration(gap.to - gap.from)} from {dateTime(gap.from)}. Retries and prompts of that
                time are not shown.
              </p>
            )}
            <MessageView
              full={full}
              incidents={incidentsOf.get(message.id)}
              recall={given.get(message.id)}
              taught={taught.get(message.id)}
              reason={explainState(message, standing)}
              reverted={isReverted(message, session)}
              masked={masked}
              cut={cut}
              startsTail={tails.has(message.id)}
              asModel={asModel}
              target={message.id === targetId}
              sought={message.id === targetId ? sought : undefined}
            />
          </Fragment>
        );
      })}
    </>
  );
}
