import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { blocksAt, type Depth, incidentsAt } from "../../lib/format/depth";
import { CUT_OFF, callTitle, isEmpty } from "../../lib/format/shown";
import type { MemoryChangeRow } from "../../lib/memories/model/memory";
import type { Recall } from "../../lib/memories/model/recall";
import { privateIn } from "../../lib/privacy/sendable";
import { shownIncidents } from "../../lib/search/searchable";
import { isFileBased } from "../../lib/sources/agents";
import { blocksForModel } from "../../lib/sources/registry";
import { type Block, callsIn } from "../../lib/transcript/blocks";
import type { Incident } from "../../lib/transcript/incident";
import type { FullMessage } from "../../lib/transcript/message";
import { beginsTurn } from "../../lib/transcript/message";
import { recalledPartOf, withoutRecalled } from "../../lib/transcript/tagged-spans";
import type { SearchTarget } from "../../lib/view/matches";
import { sessionLink } from "../../lib/view/routes";
import { HeldBack } from "../alignment/held-back";
import { ErrorBoundary } from "../ui/error-boundary";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/notice";
import { BlockView } from "./block";
import { IncidentView } from "./incident";
import { MessageTools } from "./message-tools";
import { SoughtHere, Unfolded } from "./pieces";
import { StateTag } from "./state-tag";
import { Given, Taught } from "./turn-memories";

export interface MessageProps {
  full: FullMessage;
  incidents: Incident[] | undefined;
  recall: Recall | undefined;
  /** By the turn that begins here. */
  taught: MemoryChangeRow[] | undefined;
  reason: string;
  /** Its state is not the one that its turn's header gives. */
  standsOut: boolean;
  /** Why it no longer counts, if it does not, and whether that has yet to be said in its turn. */
  fate: string | undefined;
  tellsFate: boolean;
  /** How many secrets are masked in what is sent of it, and how many characters do not fit. */
  masked: number;
  hasOtherWriter: boolean;
  cut: number;
  /** A compaction's kept tail begins here. */
  startsTail: boolean;
  /** Its session's, and whether an engine is working on that. */
  folder: string;
  busy: boolean;
  depth: Depth;
  asModel: boolean;
  /** The address, or a find, points at it. */
  target: boolean;
  sought: SearchTarget | undefined;
}

/** What a plugin put into a prompt's text, or only told us of, is shown as a block of its own. */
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

/** How an answer ended, unless that was as it should. */
function endingOf({ message, details }: FullMessage, busy: boolean): string | undefined {
  if (message.about?.error?.aborted) return "The answer was stopped.";
  if (details?.hitLengthLimit) return CUT_OFF;
  if (message.interrupted) return message.removedAt ? undefined : "The answer was interrupted, and never finished.";
  if (!message.unfinished || busy) return undefined;
  return isFileBased(message)
    ? "No result has been written yet."
    : "The answer broke off here: no engine is known to be working on it.";
}

/** A step that the depth leaves nothing of: a mark that opens it. */
function Folded({ full: { message, blocks } }: { full: FullMessage }): JSX.Element {
  const calls = callsIn(blocks).map((call) => `${call.name} ${callTitle(call)}`.trim());
  const label = `${message.failure ? "A failed step" : "A step"}${calls.length > 0 ? `: ${calls.join(", ")}` : ""}`;
  return (
    <article class="folded" data-message-id={message.id} data-state={message.state}>
      <a
        href={sessionLink(message.sessionId, message.id)}
        class={message.failure ? "error" : "dim"}
        title={label}
        aria-label={label}
      >
        <Icon name={message.failure ? "error" : "terminal"} />
      </a>
    </article>
  );
}

function Article(props: MessageProps): JSX.Element {
  const { full, recall, taught, fate, asModel, target, sought, folder, busy } = props;
  const { message } = full;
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
  const classes = ["message", beginsTurn(message) && "user", fate && "struck", target && "target"];
  const told = (isRetry: boolean): JSX.Element[] =>
    incidents
      .filter(({ kind }) => (kind === "retry") === isRetry)
      .map((incident) => <IncidentView key={incident.id} incident={incident} />);
  return (
    <article class={classes.filter(Boolean).join(" ")} data-message-id={message.id} data-state={message.state}>
      {props.startsTail && <p class="divider">Kept word for word after compaction</p>}
      {(props.tellsFate || props.standsOut || (message.about?.summary && depth !== "conversation")) && (
        <p class="row wrap remarks">
          {message.about?.summary && <strong>Summary</strong>}
          {props.tellsFate && <span class="chip">{fate}</span>}
          {props.standsOut && <StateTag state={message.state} reason={props.reason} />}
        </p>
      )}
      <div class="stack body">
        <SoughtHere.Provider value={sought}>
          <Unfolded.Provider value={depth === "everything"}>
            {told(true)}
            {blocks.map((block) => (
              <ErrorBoundary key={block.id}>
                <BlockView block={block} message={message} folder={folder} live={!!message.unfinished && busy} />
              </ErrorBoundary>
            ))}
            {told(false)}
          </Unfolded.Provider>
        </SoughtHere.Provider>
        {error && (
          <Notice tone="error">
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
      <HeldBack
        masked={props.masked}
        cut={props.cut}
        hasOtherWriter={props.hasOtherWriter}
        hidden={message.unfinished ? undefined : privateIn(full.blocks)}
      />
      <MessageTools full={full} reason={props.reason} />
    </article>
  );
}

/** Renders again only when one of its props changes. */
export function MessageView(props: MessageProps): JSX.Element {
  return useMemo(() => <Article {...props} />, Object.values(props));
}
