import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { SessionId } from "../../lib/transcript/ids";
import { useCommands } from "../../lib/view/app";
import { ActionButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";

const FlushOutcome = lazy(async () => (await import("./flush-outcome")).FlushOutcome);

interface FlushButtonProps {
  /** The session to flush. Without it, all sessions are flushed. */
  only?: SessionId;
  pending: number;
  /** If false, only the result of an earlier press is shown. */
  isShown?: boolean;
}

/** The flush button and its result. Put it in a row that wraps. */
export function FlushButton({ only, pending, isShown = true }: FlushButtonProps): JSX.Element {
  const commands = useCommands();
  const [pressed, setPressed] = useState<{ at: number; hadPending: boolean }>();
  async function flush(): Promise<void> {
    await commands.flush(only);
    setPressed({ at: Date.now(), hadPending: pending > 0 });
  }
  return (
    <>
      {pressed && (
        <FlushOutcome
          key={pressed.at}
          only={only}
          pending={pending}
          hadPending={pressed.hadPending}
          onOver={() => setPressed(undefined)}
        />
      )}
      {isShown && (
        <ActionButton
          work={flush}
          title="Send the pending messages to memory, without waiting for the session to go idle"
        >
          Flush now
        </ActionButton>
      )}
    </>
  );
}
