import type { JSX } from "preact";
import { Fragment } from "preact";
import { clock, dateTime, day, number } from "../../lib/format/units";
import { factsOf, type LogRow } from "../../lib/log/codes";
import { isAlignment, isProblem, type LogLine } from "../../lib/log/filter";
import { sessionLink } from "../../lib/view/routes";
import { CopyButton } from "../ui/buttons";
import { Highlighted } from "../ui/highlighted";
import { Icon } from "../ui/icon";
import { PageLink } from "../ui/page-link";

/** One line of JSON Lines. Its fields are public. */
export function toJson({
  time,
  firstTime,
  count,
  level,
  source,
  code,
  sessionId,
  messageId,
  message,
  details,
}: LogRow): string {
  const iso = (at: number): string => new Date(at).toISOString();
  return JSON.stringify({
    time: iso(time),
    level,
    source,
    code,
    sessionId,
    messageId,
    message,
    details,
    count,
    firstTime: iso(firstTime),
  });
}

interface LogRowProps {
  line: LogLine;
  title?: string;
  matcher?: RegExp;
  open: boolean;
  /** There is room for the code and the session. */
  wide: boolean;
  onToggle: () => void;
}

function Details({ line, title, matcher }: Pick<LogRowProps, "line" | "title" | "matcher">): JSX.Element {
  const facts = {
    code: line.code,
    time:
      line.count > 1
        ? `${number(line.count)} times, ${dateTime(line.firstTime)} to ${dateTime(line.time)}`
        : dateTime(line.time),
    session: line.sessionId && `${title ?? ""} ${line.sessionId}`.trim(),
    message: line.messageId || undefined,
    ...line.details,
  };
  const { cure } = factsOf(line.code);
  return (
    <div class="stack details">
      <div class="row">
        <p class="grow">
          <Highlighted text={line.message} matcher={matcher} />
        </p>
        <CopyButton label="Copy the row" text={() => toJson(line)} />
      </div>
      {cure && (
        <p>
          <strong>{cure}</strong>
        </p>
      )}
      <dl>
        {Object.entries(facts)
          .filter(([, value]) => value != null)
          .map(([name, value]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>
                <Highlighted text={Array.isArray(value) ? value.join(", ") : String(value)} matcher={matcher} />
              </dd>
            </Fragment>
          ))}
      </dl>
    </div>
  );
}

export function LogRowView({ line, title, matcher, open, wide, onToggle }: LogRowProps): JSX.Element {
  const { time, level, code, sessionId, messageId } = line;
  const today = new Date(time).toDateString() === new Date().toDateString();
  const where = messageId ? "Open the message" : "Open the session";
  return (
    <div class="log-row" data-log-code={code} data-level={level}>
      <div class="row">
        <button type="button" class="line" aria-expanded={open} onClick={onToggle}>
          <time class="dim">
            {today ? "" : `${day(time)} `}
            {clock(time)}
          </time>
          <span class={isProblem(line) ? level : "dim"}>
            <Icon name={isAlignment(line) && !isProblem(line) ? "align" : level} />
            <span class="unseen">{level}</span>
          </span>
          <span class="dim source">{line.source}</span>
          {wide && (
            <code class="dim clip code">
              <Highlighted text={code} matcher={matcher} />
            </code>
          )}
          <span class="grow clip">
            <Highlighted text={line.message} matcher={matcher} />
          </span>
          {line.count > 1 && <span class="repeats">×{number(line.count)}</span>}
          {wide && <span class="dim clip about">{title}</span>}
        </button>
        {sessionId ? (
          <PageLink
            class="button quiet"
            page="sessions"
            hash={sessionLink(sessionId, messageId)}
            aria-label={where}
            title={title ? `${where}: ${title}` : where}
          >
            <Icon name="right" />
          </PageLink>
        ) : (
          <span style={{ width: "26px" }} />
        )}
      </div>
      {open && <Details line={line} title={title} matcher={matcher} />}
    </div>
  );
}
