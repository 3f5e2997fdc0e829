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
  connected: boolean;
  pending: number;
}

/** The flush button and its result. Put it in a row that wraps. */
export function FlushButton({ only, connected, pending }: FlushButtonProps): JSX.Element {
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
      <ActionButton work={flush} disabled={!connected} title={connected ? undefined : "Connect a memory server first"}>
        Flush now
      </ActionButton>
    </>
  );
}
