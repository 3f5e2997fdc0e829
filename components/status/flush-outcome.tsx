import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import type { SessionId } from "../../lib/transcript/ids";
import { titleOf } from "../../lib/transcript/session";
import { useCommands } from "../../lib/view/app";
import { useIsFlushing, useUnflushed } from "../../lib/view/status";
import { ActionButton } from "../ui/buttons";

interface FlushOutcomeProps {
  only?: SessionId;
  pending: number;
  hadPending: boolean;
  onOver: () => void;
}

const SHOWN = 2;
/** How long the result stays visible after the flush has ended. */
const LINGER_MS = 6000;

export function FlushOutcome({ only, pending, hadPending, onOver }: FlushOutcomeProps): JSX.Element | null {
  const commands = useCommands();
  const unflushed = useUnflushed(only);
  const isClear = unflushed?.length === 0;
  const isOver = useIsFlushing(only) === false;
  useEffect(() => {
    const timer = isOver ? setTimeout(onOver, LINGER_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isOver, pending]);
  if (!unflushed) return null;
  const whenNone = hadPending ? "All is committed." : "Nothing is pending.";
  // Anything that is still pending after the flush has ended was written since it began.
  const whenClear = pending === 0 ? whenNone : !isOver && "Sending…";
  return (
    <div class={isClear ? "" : "stack own-line"} role="status" data-flush>
      {isClear && <p class="dim">{whenClear}</p>}
      {unflushed.slice(0, SHOWN).map(({ session, reason, isCutOff }) => (
        <div key={session.id} class="row">
          <p class="grow break warn">
            Not sent yet{only ? "" : ` from “${titleOf(session)}”`}: {reason}.
          </p>
          {isCutOff && (
            <ActionButton work={() => commands.sendUnfinished(session.id)}>Send it as it stands</ActionButton>
          )}
        </div>
      ))}
      {unflushed.length > SHOWN && <p class="dim">And {plural(unflushed.length - SHOWN, "other session")}.</p>}
    </div>
  );
}
