import type { JSX } from "preact";
import { dateTime, number, waited } from "../../lib/format/units";
import type { Need, NeedKind } from "../../lib/log/need";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { useNow } from "../../lib/view/live";
import { IconButton } from "../ui/buttons";
import { Icon, type IconName } from "../ui/icon";
import { Outcome } from "../ui/notice";
import { CureButton } from "./cure-button";

const ICONS: Partial<Record<NeedKind, IconName>> = { permission: "pause", question: "pause", retrying: "retry" };

function Item({ need, now, onDismiss }: { need: Need; now: number; onDismiss: () => void }): JSX.Element {
  const { kind, level, subject, what, since, cure } = need;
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
      <CureButton cure={cure} />
      <IconButton icon="close" label={`Dismiss: ${subject}`} onClick={onDismiss} />
    </li>
  );
}

/** `onDismissing` is called while the button that has the focus is still there. */
export function NeedsYou({ needs, onDismissing }: { needs: Need[]; onDismissing: () => void }): JSX.Element | null {
  const commands = useCommands();
  const action = useAction();
  const now = useNow();
  if (needs.length === 0) return null;
  function dismiss(some: Need[]): void {
    onDismissing();
    action.run(() => commands.dismiss(some.map(({ key }) => key)));
  }
  return (
    <section
      class="needs"
      aria-label="Needs you"
      data-tone={needs.some(({ level }) => level === "error") ? "error" : "warn"}
    >
      <div class="row">
        <h2 class="grow">Needs you {needs.length > 1 && <span class="dim">· {number(needs.length)}</span>}</h2>
        <Outcome action={action} />
        {needs.length > 1 && (
          <button type="button" class="quiet" onClick={() => dismiss(needs)}>
            Dismiss all
          </button>
        )}
      </div>
      <ul class="plain">
        {needs.map((need) => (
          <Item key={need.key} need={need} now={now} onDismiss={() => dismiss([need])} />
        ))}
      </ul>
    </section>
  );
}
