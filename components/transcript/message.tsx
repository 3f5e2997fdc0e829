import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { blocksAt, type Depth, incidentsAt } from "../../lib/format/depth";
import { callTitle, endingOf, isEmpty } from "../../lib/format/shown";
import type { MemoryChangeRow } from "../../lib/memories/model/memory";
import type { Recall } from "../../lib/memories/model/recall";
import { privateIn } from "../../lib/privacy/sendable";
import { shownIncidents } from "../../lib/search/searchable";
import { blocksForModel } from "../../lib/sources/registry";
import { type Block, callsIn } from "../../lib/transcript/blocks";
import type { Incident } from "../../lib/transcript/incident";
import type { FullMessage } from "../../lib/transcript/message";
import { beginsTurn } from "../../lib/transcript/message";
import { recalledPartOf, withoutRecalled } from "../../lib/transcript/tagged-spans";
import { sessionLink } from "../../lib/view/routes";
import { NotSent } from "../alignment/not-sent";
import { ErrorBoundary } from "../ui/error-boundary";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/notice";
import { BlockView } from "./block";
import { IncidentView } from "./incident";
import { MessageTools } from "./message-tools";
import { SearchTargetContext, Unfolded } from "./pieces";
import { StateTag } from "./state-tag";
import { Given, Taught } from "./turn-memories";
import type { SearchTarget } from "./use-match-highlights";

export interface MessageProps {
  full: FullMessage;
  incidents: Incident[] | undefined;
  recall: Recall | undefined;
  /** The memory changes that came from the turn which begins here. */
  taught: MemoryChangeRow[] | undefined;
  reason: string;
  /** A rule or the user keeps the whole session from being sent. */
  isPrivate: boolean;
  /** If the message is a command that the user ran: what it printed. */
  commandOutput: string | undefined;
  /** The message is shown as part of a command next to it. */
  isInCommand: boolean;
  /** Show the message's state, because it differs from the one in its turn's header. */
  showsState: boolean;
  /** Why the message was undone or removed, if it was. */
  removalReason: string | undefined;
  /** False if the previous message in this turn has the same reason. */
  showsRemovalReason: boolean;
  /** The number of secrets masked in what is sent. */
  masked: number;
  /** The number of characters that are too many to send. */
  cut: number;
  hasOtherWriter: boolean;
  /** The messages that a compaction kept begin here. */
  startsTail: boolean;
  /** The session's folder. */
  folder: string;
  /** An agent is working on the session. */
  busy: boolean;
  depth: Depth;
  asModel: boolean;
  /** The URL, or a find, points at this message. */
  target: boolean;
  searchTarget: SearchTarget | undefined;
}

/** A recall that is inside a prompt's text, or that the plugin only reported, is shown as a separate block. */
function withRecallApart(blocks: Block[], recall: Recall | undefined): Block[] {
  if (!recall) return blocks;
  const recalled = (id: string, text = ""): Block => ({ type: "recalled", id: `${id} recalled`, text });
  const apart = blocks.flatMap((block): Block[] =>
    block.type === "text" && recalledPartOf(block.text)
      ? [
          { ...block, text: withoutRecalled(block.text).trim() },
          { ...block, ...recalled(block.id, block.text) },
        ]
      : [block],
  );
  return [...apart, recalled("told", recall.text)];
}

/** A step with nothing to show at the current depth. It is shown as a small marker that expands it. */
function Folded({ full: { message, blocks } }: { full: FullMessage }): JSX.Element {
  const calls = callsIn(blocks).map((call) => `${call.name} ${callTitle(call)}`.trim());
  const label = `${message.failure ? "A failed step" : "A step"}${calls.length > 0 ? `: ${calls.join(", ")}` : ""}`;
  return (
    <article class="folded" data-message-id={message.id} data-state={message.state}>
      <a
        href={sessionLink(message.sessionId, message.id)}
        class={message.failure ? "warn" : "dim"}
        title={label}
        aria-label={label}
      >
        <Icon name={message.failure ? "error" : "terminal"} />
      </a>
    </article>
  );
}

function Article(props: MessageProps): JSX.Element {
  const { full, recall, taught, removalReason, asModel, target, searchTarget, folder, busy } = props;
  const { message } = full;
  if (props.isInCommand) return <article data-message-id={message.id} data-state={message.state} />;
  const depth = target && props.depth === "conversation" ? "calls" : props.depth;
  const all = withRecallApart(
    asModel ? blocksForModel(full).map((block) => ({ ...block, abandoned: false })) : full.blocks,
    recall,
  );
  const blocks = blocksAt(depth, { message, blocks: all }).filter((block) => !isEmpty(block));
  const incidents = asModel ? [] : incidentsAt(depth, shownIncidents(props.incidents ?? [], full));
  const error = message.about?.error?.aborted || asModel ? undefined : message.about?.error;
  const ending = endingOf(full, busy);
  if (depth === "conversation" && blocks.length + incidents.length === 0 && !error && !ending && !taught)
    return <Folded full={full} />;
  const classes = ["message", beginsTurn(message) && "user", removalReason && "struck", target && "target"];
  const incidentRows = (isRetry: boolean): JSX.Element[] =>
    incidents
      .filter(({ kind }) => (kind === "retry") === isRetry)
      .map((incident) => <IncidentView key={incident.id} incident={incident} />);
  return (
    <article class={classes.filter(Boolean).join(" ")} data-message-id={message.id} data-state={message.state}>
      {props.startsTail && <p class="divider">Kept word for word after compaction</p>}
      {(props.showsRemovalReason || props.showsState || (message.about?.summary && depth !== "conversation")) && (
        <p class="row wrap remarks">
          {message.about?.summary && <strong>Summary</strong>}
          {props.showsRemovalReason && <span class="chip">{removalReason}</span>}
          {props.showsState && <StateTag state={message.state} isPrivate={props.isPrivate} reason={props.reason} />}
        </p>
      )}
      <div class="stack body">
        <SearchTargetContext.Provider value={searchTarget}>
          <Unfolded.Provider value={depth === "everything"}>
            {incidentRows(true)}
            {blocks.map((block) => (
              <ErrorBoundary key={block.id}>
                <BlockView
                  block={block}
                  commandOutput={props.commandOutput}
                  message={message}
                  folder={folder}
                  live={!!message.unfinished && busy}
                />
              </ErrorBoundary>
            ))}
            {incidentRows(false)}
          </Unfolded.Provider>
        </SearchTargetContext.Provider>
        {error && (
          <Notice tone="warn">
            <p class="verbatim" data-text>
              {error.message.slice(0, 2000)}
            </p>
          </Notice>
        )}
        {ending && (
          <p class="warn ending">
            <Icon name="warn" /> {ending}
          </p>
        )}
        {recall && <Given recall={recall} />}
        {taught && !asModel && <Taught changes={taught} />}
      </div>
      <NotSent
        masked={props.masked}
        cut={props.cut}
        hasOtherWriter={props.hasOtherWriter}
        hidden={message.unfinished ? undefined : privateIn(full.blocks)}
      />
      <MessageTools full={full} isPrivate={props.isPrivate} reason={props.reason} />
    </article>
  );
}

/** Renders again only when one of its props changes. */
export function MessageView(props: MessageProps): JSX.Element {
  return useMemo(() => <Article {...props} />, Object.values(props));
}
