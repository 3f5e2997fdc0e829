import { Fragment, type JSX } from "preact";
import { clock, dateTime, number } from "../../lib/format/units";
import { batchOf, type Stage, stagesOf } from "../../lib/log/batch";
import { type LogRow, logCodeInfo } from "../../lib/log/codes";
import { fullName, type SessionName } from "../../lib/transcript/session-names";
import { CopyButton } from "../ui/buttons";
import { Highlighted } from "../ui/highlighted";
import { Icon, type IconName } from "../ui/icon";
import { useMaskedJson } from "./use-masked-json";

const LOOKS: Record<Stage["state"], [tone: string, icon: IconName, word: string]> = {
  reached: ["ok", "ok", ""],
  passed: ["ok", "ok", ""],
  failed: ["error", "error", "not "],
  ahead: ["dim", "pending", "not yet "],
};

function Trail({ batch, rows, onFollow }: { batch: string } & Pick<LogDetailsProps, "rows" | "onFollow">): JSX.Element {
  return (
    <div class="row wrap">
      <ol class="plain row wrap grow trail" aria-label="This batch">
        {stagesOf(batch, rows).map(({ name, state, time }) => {
          const [tone, icon, word] = LOOKS[state];
          return (
            <li key={name} class={`tag ${tone}`} title={time === undefined ? undefined : clock(time)}>
              <Icon name={icon} />
              {word + name}
            </li>
          );
        })}
      </ol>
      <button type="button" onClick={() => onFollow(batch)}>
        Follow this batch
      </button>
    </div>
  );
}

interface LogDetailsProps {
  line: LogRow;
  name?: SessionName;
  matcher?: RegExp;
  /** The whole log, newest first. */
  rows: readonly LogRow[];
  onFollow: (batch: string) => void;
}

export function LogDetails({ line, name, matcher, rows, onFollow }: LogDetailsProps): JSX.Element {
  const maskedJson = useMaskedJson();
  const { output, ...details } = line.details ?? {};
  const facts = {
    code: line.code,
    source: line.source,
    time:
      line.count > 1
        ? `${number(line.count)} times, ${dateTime(line.firstTime)} to ${dateTime(line.time)}`
        : dateTime(line.time),
    session: line.sessionId && `${name ? fullName(name) : ""} ${line.sessionId}`.trim(),
    message: line.messageId || undefined,
    ...details,
  };
  const { remedy } = logCodeInfo(line.code);
  const batch = batchOf(line);
  return (
    <div class="stack details">
      <div class="row">
        <p class="grow">
          <Highlighted text={line.message} matcher={matcher} />
        </p>
        <CopyButton label="Copy the row" text={async () => (await maskedJson([line])).join()} />
      </div>
      {typeof output === "string" && (
        <pre>
          {typeof details.title === "string" && <strong>{`$ ${details.title}\n`}</strong>}
          <Highlighted text={output} matcher={matcher} />
        </pre>
      )}
      {remedy && (
        <p>
          <strong>{remedy}</strong>
        </p>
      )}
      {batch && <Trail batch={batch} rows={rows} onFollow={onFollow} />}
      <dl>
        {Object.entries(facts)
          .filter(([, value]) => value != null)
          .map(([term, value]) => (
            <Fragment key={term}>
              <dt>{term}</dt>
              <dd>
                <Highlighted text={Array.isArray(value) ? value.join(", ") : String(value)} matcher={matcher} />
              </dd>
            </Fragment>
          ))}
      </dl>
    </div>
  );
}
