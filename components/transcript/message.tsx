import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Change } from "../../lib/alignment/memory";
import type { Recall } from "../../lib/alignment/recall";
import { speakerOf } from "../../lib/format/shown";
import { clock, dateTime, dollars, number } from "../../lib/format/units";
import { privateIn } from "../../lib/privacy/sendable";
import { type Block, saidIn } from "../../lib/transcript/blocks";
import type { FullMessage, Incident } from "../../lib/transcript/records";
import { recalledPartOf, withoutRecalled } from "../../lib/transcript/spans";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { HeldBack } from "../alignment/held-back";
import { ActionButton, CopyButton, IconButton } from "../ui/buttons";
import { ErrorBoundary } from "../ui/error-boundary";
import { Icon } from "../ui/icon";
import { Notice, Outcome } from "../ui/notice";
import { BlockView } from "./block";
import { Disclosure, Sought } from "./pieces";
import { StateTag } from "./state-tag";
import { Given, Taught } from "./turn-memories";

export function IncidentView({ incident: { kind, text, count, answer } }: { incident: Incident }): JSX.Element | null {
  const times = count > 1 ? ` ${number(count)} times` : "";
  if (kind === "retry")
    return (
      <Notice tone="warn">
        Retried{times}: {text}
      </Notice>
    );
  if (kind === "error")
    return (
      <Notice tone="error">
        <p class="verbatim">
          {text.slice(0, 2000)}
          {times && ` (${times.trim()})`}
        </p>
      </Notice>
    );
  if (kind === "permission")
    return (
      <Notice tone="info">
        <p>
          <strong>Permission:</strong> <code>{text}</code> · {answer ? `answered “${answer}”` : "not answered"}
        </p>
      </Notice>
    );
  if (kind === "unknown") {
    const summary = (
      <>
        <strong class="tag">Unknown event{times}</strong>
        <span class="grow clip">{text.slice(0, 200)}</span>
      </>
    );
    return (
      <Disclosure class="aside" summary={summary} text={() => text}>
        {() => <p class="verbatim">{text}</p>}
      </Disclosure>
    );
  }
  // A question shows with its tool call, and a stop with its message.
  return null;
}

export interface MessageProps {
  full: FullMessage;
  incidents: Incident[] | undefined;
  recall: Recall | undefined;
  /** By the turn that begins here. */
  taught: Change[] | undefined;
  reason: string;
  reverted: boolean;
  /** How many secrets are masked in what is sent of it, and how many characters do not fit. */
  masked: number;
  cut: number;
  /** A compaction's kept tail begins here. */
  startsTail: boolean;
  asModel: boolean;
  /** The address, or a find, points at it. */
  target: boolean;
  sought: RegExp | undefined;
}

function Header({ full: { message, blocks }, reason, reverted }: MessageProps): JSX.Element {
  const commands = useCommands();
  const action = useAction();
  const { id, sessionId, about, state, created } = message;
  const said = saidIn(blocks);
  const used =
    about?.tokens &&
    `${number(about.tokens.input)} tokens in, ${number(about.tokens.output)} out, ${dollars(about.cost ?? 0)}`;
  const chips = [
    reverted ? "reverted" : message.removedAt && "removed in the engine",
    message.interrupted && !message.removedAt && "interrupted",
    about?.error?.aborted && "stopped",
  ];
  return (
    <header class="row">
      <strong>{speakerOf(message)}</strong>
      <time class="dim" title={dateTime(created)}>
        {clock(created)}
      </time>
      {about?.model && (
        <span class="dim" title={used}>
          {about.model}
        </span>
      )}
      {chips.map((chip) =>
        typeof chip === "string" ? (
          <span key={chip} class="chip">
            {chip}
          </span>
        ) : null,
      )}
      <span class="row grow actions">
        <IconButton
          icon="star"
          label="Star the message"
          pressed={!!message.starred}
          onClick={() => action.run(() => commands.star(sessionId, !message.starred, id))}
        />
        <a
          class="button quiet"
          href={sessionLink(sessionId, id)}
          aria-label="Link to the message"
          title="Link to the message"
        >
          <Icon name="link" />
        </a>
        {said.length > 0 && <CopyButton label="Copy the text" text={() => said.join("\n\n")} />}
        {state === "local" && message.digests.length > 0 && reason !== "taken back" && (
          <ActionButton class="quiet" action={action} work={() => commands.choose(sessionId, "send", [id])}>
            Send anyway
          </ActionButton>
        )}
      </span>
      <Outcome action={action} />
      <StateTag state={state} reason={reason} />
    </header>
  );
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

function Article(props: MessageProps): JSX.Element {
  const {
    full: { message, blocks },
    incidents = [],
    recall,
    taught,
    reverted,
    startsTail,
    asModel,
    target,
    sought,
  } = props;
  const error = message.about?.error;
  const classes = [
    "message",
    message.about?.role === "user" && !message.compaction && "user",
    (reverted || message.removedAt) && "struck",
    target && "target",
  ];
  const retries = incidents.filter(({ kind }) => kind === "retry");
  return (
    <article class={classes.filter(Boolean).join(" ")} data-message-id={message.id} data-state={message.state}>
      {startsTail && <p class="divider">Kept word for word after compaction</p>}
      <Header {...props} />
      <div class="stack body">
        <Sought.Provider value={sought}>
          {retries.map((incident) => (
            <IncidentView key={incident.id} incident={incident} />
          ))}
          {withRecallApart(blocks, recall).map((block) => (
            <ErrorBoundary key={block.id}>
              <BlockView block={block} message={message} asModel={asModel} />
            </ErrorBoundary>
          ))}
          {incidents
            .filter((incident) => incident.kind !== "retry" && incident.text !== error?.message)
            .map((incident) => (
              <IncidentView key={incident.id} incident={incident} />
            ))}
          {error && !error.aborted && (
            <Notice tone="error">
              <p class="verbatim">{error.message.slice(0, 2000)}</p>
            </Notice>
          )}
        </Sought.Provider>
        {recall && <Given recall={recall} />}
        {taught && !asModel && <Taught changes={taught} />}
      </div>
      <HeldBack masked={props.masked} cut={props.cut} hidden={message.unfinished ? undefined : privateIn(blocks)} />
    </article>
  );
}

/** Renders again only when one of its props changes. */
export function MessageView(props: MessageProps): JSX.Element {
  return useMemo(() => <Article {...props} />, Object.values(props));
}
