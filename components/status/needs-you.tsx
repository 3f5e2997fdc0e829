import type { JSX } from "preact";
import { dateTime, number, waited } from "../../lib/format/units";
import type { Alert, AlertKind } from "../../lib/status/alerts/alert";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { useNow } from "../../lib/view/live";
import { IconButton } from "../ui/buttons";
import { Icon, type IconName } from "../ui/icon";
import { Outcome } from "../ui/notice";
import { RemedyButton } from "./remedy-button";

const ICONS: Partial<Record<AlertKind, IconName>> = { permission: "pause", question: "pause", retrying: "retry" };

function Item({ alert, now, onDismiss }: { alert: Alert; now: number; onDismiss: () => void }): JSX.Element {
  const { kind, level, subject, what, since, remedy } = alert;
  return (
    <li class="row" data-need={kind}>
      <span class={level}>
        <Icon name={ICONS[kind] ?? level} />
      </span>
      <div class="grow">
        <p class="row">
          <strong class="clip" title={subject}>
            <bdi>{subject}</bdi>
          </strong>{" "}
          <time class="tag dim" title={`Since ${dateTime(since)}`}>
            {waited(now - since)}
          </time>{" "}
        </p>
        <p class="what" title={what}>
          {what}
        </p>
      </div>
      <RemedyButton remedy={remedy} />
      <IconButton icon="close" label={`Dismiss: ${subject}`} onClick={onDismiss} />
    </li>
  );
}

/** `onDismissing` is called before the focused button is removed, so that the caller can move the focus. */
export function NeedsYou({ alerts, onDismissing }: { alerts: Alert[]; onDismissing: () => void }): JSX.Element | null {
  const commands = useCommands();
  const action = useAction();
  const now = useNow();
  if (alerts.length === 0) return null;
  function dismiss(some: Alert[]): void {
    onDismissing();
    action.run(() => commands.dismiss(some.map(({ key }) => key)));
  }
  return (
    <section
      class="needs"
      aria-label="Needs you"
      data-tone={alerts.some(({ level }) => level === "error") ? "error" : "warn"}
    >
      <div class="row">
        <h2 class="grow">Needs you {alerts.length > 1 && <span class="dim">· {number(alerts.length)}</span>}</h2>
        <Outcome action={action} />
        {alerts.length > 1 && (
          <button type="button" class="quiet" onClick={() => dismiss(alerts)}>
            Dismiss all
          </button>
        )}
      </div>
      <ul class="plain">
        {alerts.map((alert) => (
          <Item key={alert.key} alert={alert} now={now} onDismiss={() => dismiss([alert])} />
        ))}
      </ul>
    </section>
  );
}
