import type { JSX } from "preact";
import type { MessageState } from "../../lib/transcript/counts";
import { Icon } from "../ui/icon";

const LOOK = { pending: ["warn", "pending"], committed: ["ok", "ok"], local: ["dim", "local"] } as const;

export function StateTag({ state, reason }: { state: MessageState; reason: string }): JSX.Element {
  const [tone, icon] = LOOK[state];
  return (
    <span class="tag state">
      <span class={`tag ${tone}`}>
        <Icon name={icon} />
        {state}
      </span>
      {reason && (
        <span class={reason === "extraction failed" ? "error clip" : "dim clip"} title={reason}>
          · {reason}
        </span>
      )}
    </span>
  );
}
