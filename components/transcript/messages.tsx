// A window of messages, turn by turn.

import { Fragment, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { type DeliveryStatus, explainState, rejectedMessageId } from "../../lib/delivery/model/explain-state";
import { hasOtherWriter } from "../../lib/delivery/model/exposure";
import { foldCommands } from "../../lib/format/commands";
import { removalReasonOf, UNRECORDED_ORIGIN } from "../../lib/format/shown";
import { dateTime, duration } from "../../lib/format/units";
import { isShownAsPrivate } from "../../lib/privacy/local";
import type { Incident, StreamGap } from "../../lib/transcript/incident";
import { groupByMessage } from "../../lib/transcript/incident";
import type { Message } from "../../lib/transcript/message";
import type { MessageOutline } from "../../lib/transcript/outline";
import { titleOf } from "../../lib/transcript/session";
import { groupIntoTurns, indexTurns, type Turn } from "../../lib/transcript/turns";
import { sessionLink } from "../../lib/view/routes";
import { IncidentView } from "./incident";
import { MessageView } from "./message";
import { TurnHeader } from "./turn-header";
import { useLeftOut } from "./use-left-out";
import type { SearchTarget } from "./use-match-highlights";
import type { MessageWindow } from "./use-message-window";
import { type ForkPoint, useGaps } from "./use-transcript";
import { useTurnMemories } from "./use-turn-memories";

interface MessagesProps {
  deliveryStatus: DeliveryStatus;
  window: MessageWindow;
  incidents: Incident[];
  outlines: MessageOutline[] | undefined;
  fork: ForkPoint | undefined;
  targetId: string | undefined;
  searchTarget: SearchTarget | undefined;
}

/** A gap in the stream is shown only if some of the session was written during it. */
function gapBefore(gaps: StreamGap[], message: Message, previous: Message | undefined): StreamGap | undefined {
  const during = (gap: StreamGap, { created, about, liveAt }: Message): boolean =>
    created <= gap.to && (about?.completed ?? Math.max(created, about?.role === "user" ? 0 : liveAt)) >= gap.from;
  return message.imported
    ? undefined
    : gaps.find((gap) => during(gap, message) && !(previous && during(gap, previous)));
}

const dayOf = (message: Message | undefined): string | undefined => message && new Date(message.created).toDateString();

function Dividers({
  message,
  previous,
  gaps,
}: {
  message: Message;
  previous: Message | undefined;
  gaps: StreamGap[];
}): JSX.Element {
  const gap = gapBefore(gaps, message, previous);
  return (
    <>
      {dayOf(message) !== dayOf(previous) && (
        <p class="divider">{new Date(message.created).toLocaleDateString(undefined, { dateStyle: "full" })}</p>
      )}
      {gap && (
        <p class="divider warn" data-gap>
          Not listening for {duration(gap.to - gap.from)} from {dateTime(gap.from)}. Retries and prompts of that time
          are not shown.
        </p>
      )}
    </>
  );
}

function ForkDivider({ fork: { origin } }: { fork: ForkPoint }): JSX.Element {
  return (
    <p class="divider">
      <span>
        Forked here from{" "}
        {origin ? (
          <a href={sessionLink(origin.session.id, origin.messageId)}>{titleOf(origin.session)}</a>
        ) : (
          UNRECORDED_ORIGIN
        )}
      </span>
    </p>
  );
}

/** Whether the server rejects, or has lost, this particular message. */
const hasOwnDeliveryProblem = ({ id }: Message, deliveryStatus: DeliveryStatus): boolean =>
  id === rejectedMessageId(deliveryStatus) || !!deliveryStatus.link?.verified?.missing.includes(id);

/** A message with nothing to send is never sent, so its state says nothing about the turn. */
const messagesWithMeaningfulState = ({ messages }: Turn): Message[] =>
  messages.map((full) => full.message).filter(({ digests, unfinished }) => digests.length > 0 || unfinished);

function reasonOf(turn: Turn, deliveryStatus: DeliveryStatus): string {
  const alike = [...turn.messages.map((full) => full.message), ...messagesWithMeaningfulState(turn)].filter(
    ({ state }) => state === turn.state,
  );
  const example = alike.find((message) => hasOwnDeliveryProblem(message, deliveryStatus)) ?? alike.at(-1);
  return example ? explainState(example, deliveryStatus) : "";
}

/** The messages that start a run whose state differs from the turn's. */
function messagesWithOtherState(turn: Turn, deliveryStatus: DeliveryStatus): Set<Message> {
  const all = messagesWithMeaningfulState(turn);
  return new Set(
    all.filter(
      (message, i) =>
        hasOwnDeliveryProblem(message, deliveryStatus) ||
        (message.state !== turn.state && message.state !== all[i - 1]?.state),
    ),
  );
}

export function Messages({
  deliveryStatus,
  window,
  incidents,
  outlines,
  fork,
  targetId,
  searchTarget,
}: MessagesProps): JSX.Element {
  const { session } = deliveryStatus;
  const rows = window.messages.map((full) => full.message);
  const gaps = useGaps(session.engine, rows[0]?.created);
  const leftOutOf = useLeftOut(session.id, rows, deliveryStatus.config);
  const { given, taught } = useTurnMemories(session.id, rows, deliveryStatus.config);
  const tails = useMemo(() => new Set(outlines?.map((outline) => outline.compaction?.tailStartId)), [outlines]);
  const index = useMemo(() => outlines && indexTurns(outlines), [outlines]);
  const incidentsOf = useMemo(() => groupByMessage(incidents), [incidents]);
  const commands = foldCommands(window.context ? [] : window.messages, targetId);
  const isKeptPrivate = isShownAsPrivate(session, deliveryStatus.config);
  const previousOf = new Map(rows.map((row, i) => [row, rows[i - 1]]));
  const dividers = (message: Message | undefined): JSX.Element | undefined =>
    message && <Dividers message={message} previous={previousOf.get(message)} gaps={gaps} />;

  function renderTurn(turn: Turn, n: number): JSX.Element {
    const withOtherState = messagesWithOtherState(turn, deliveryStatus);
    // In the model's view, a compaction's summary is shown separately from the turn in which it was made.
    const isLead = !!window.context?.compactionIds.includes(turn.messages[0]?.message.id ?? "");
    return (
      <Fragment key={isLead ? `lead ${n}` : turn.id}>
        {dividers(turn.messages[0]?.message)}
        <div class="turn">
          {!isLead && (
            <TurnHeader id={session.id} turn={turn} isPrivate={isKeptPrivate} reason={reasonOf(turn, deliveryStatus)} />
          )}
          {turn.messages.map((full, i) => {
            const { message } = full;
            const { masked = 0, cut = 0 } = leftOutOf(message) ?? {};
            const removalReason = removalReasonOf(message, session);
            const previous = turn.messages[i - 1]?.message;
            return (
              <Fragment key={message.id}>
                {i > 0 && dividers(message)}
                <MessageView
                  full={full}
                  incidents={incidentsOf.get(message.id)}
                  recall={given.get(message.id)}
                  taught={taught.get(message.id)}
                  reason={explainState(message, deliveryStatus)}
                  showsState={withOtherState.has(message)}
                  removalReason={removalReason}
                  showsRemovalReason={
                    !!removalReason && removalReason !== (previous && removalReasonOf(previous, session))
                  }
                  isPrivate={isKeptPrivate}
                  commandOutput={commands.outputs.get(message.id)}
                  isInCommand={commands.folded.has(message.id)}
                  masked={masked}
                  hasOtherWriter={hasOtherWriter(deliveryStatus.session, deliveryStatus.link)}
                  cut={cut}
                  startsTail={tails.has(message.id)}
                  folder={session.directory}
                  busy={!!session.busyOn}
                  depth={window.depth}
                  asModel={!!window.context}
                  target={message.id === targetId}
                  searchTarget={message.id === searchTarget?.messageId ? searchTarget : undefined}
                />
                {message.id === fork?.lastCopyId && <ForkDivider fork={fork} />}
              </Fragment>
            );
          })}
        </div>
      </Fragment>
    );
  }

  const leadIds = window.context?.compactionIds ?? [];
  const [lead, rest] = [true, false].map((wanted) =>
    window.messages.filter(({ message }) => leadIds.includes(message.id) === wanted),
  );
  return (
    <>
      {incidentsOf.get("")?.map((incident) => (
        <IncidentView key={incident.id} incident={incident} />
      ))}
      {[...groupIntoTurns(lead ?? [], undefined), ...groupIntoTurns(rest ?? [], index)].map(renderTurn)}
    </>
  );
}
