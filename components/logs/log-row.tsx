import type { ComponentChildren, JSX } from "preact";
import { numberField, textField } from "../../lib/connection/fields";
import { clock, day, iso, number } from "../../lib/format/units";
import { isAlignment, isProblem, type LogLine } from "../../lib/log/filter";
import { fullName, type SessionName } from "../../lib/transcript/session-names";
import { sessionLink } from "../../lib/view/routes";
import { Highlighted } from "../ui/highlighted";
import { Icon } from "../ui/icon";
import { PageLink } from "../ui/page-link";
import { nameOfSource } from "./source-names";

interface LogRowProps {
  line: LogLine;
  name?: SessionName;
  matcher?: RegExp;
  /** There is room for the source and the code. */
  wide: boolean;
  onToggle: () => void;
  /** The row's details, while it is expanded. */
  children: ComponentChildren;
}

/** A failed command is summarised by the command, its exit code and the last line of its output. */
function Headline({ line: { message, details }, matcher }: Pick<LogRowProps, "line" | "matcher">): JSX.Element {
  const [title, exitCode] = [textField(details, "title"), numberField(details, "exitCode")];
  const lastWords = textField(details, "output")?.split("\n").at(-1)?.trim();
  return (
    <span class="row grow headline">
      {title && (
        <code class="clip">
          <Highlighted text={title} matcher={matcher} />
        </code>
      )}
      <span class="grow clip">
        <Highlighted text={title && exitCode !== undefined ? `exit ${exitCode}` : message} matcher={matcher} />
        {lastWords && (
          <span class="dim">
            {" · "}
            <Highlighted text={lastWords} matcher={matcher} />
          </span>
        )}
      </span>
    </span>
  );
}

function About({ line, name, matcher }: Pick<LogRowProps, "line" | "name" | "matcher">): JSX.Element {
  return (
    <span class={line.sessionId ? "row about" : "row about source"} title={name && fullName(name)}>
      <span class={name ? "clip" : "clip dim"}>
        <Highlighted
          text={name?.title ?? (line.sessionId ? "Unknown session" : nameOfSource(line.source))}
          matcher={matcher}
        />
      </span>
      {name?.subagent && (
        <span class="subagent dim">
          subagent<span class="unseen"> {name.subagent}</span>
        </span>
      )}
    </span>
  );
}

export function LogRowView({ line, name, matcher, wide, onToggle, children }: LogRowProps): JSX.Element {
  const { time, level, code, sessionId, messageId } = line;
  const today = new Date(time).toDateString() === new Date().toDateString();
  const where = messageId ? "Open the message" : "Open the session";
  return (
    <div class="log-row" data-log-code={code} data-level={level}>
      <div class="row">
        <button type="button" class="line" aria-expanded={!!children} onClick={onToggle}>
          <time class="dim" dateTime={iso(time)}>
            {today ? "" : `${day(time)} `}
            {clock(time)}
          </time>
          <span class={isProblem(line) ? level : "dim"}>
            <Icon name={isAlignment(line) && !isProblem(line) ? "align" : level} />
            <span class="unseen">{level}</span>
          </span>
          <About line={line} name={name} matcher={matcher} />
          <Headline line={line} matcher={matcher} />
          {line.count > 1 && <span class="repeats">×{number(line.count)}</span>}
          {wide && (
            <code class="dim clip code">
              <Highlighted text={code} matcher={matcher} />
            </code>
          )}
        </button>
        {sessionId ? (
          <PageLink
            class="button quiet"
            page="sessions"
            hash={sessionLink(sessionId, messageId)}
            aria-label={where}
            title={name ? `${where}: ${fullName(name)}` : where}
          >
            <Icon name="right" />
          </PageLink>
        ) : (
          <span style={{ width: "26px" }} />
        )}
      </div>
      {children}
    </div>
  );
}
