import type { JSX } from "preact";
import { describeReason, type LocalReason } from "../../lib/privacy/local";
import type { MessageState } from "../../lib/transcript/counts";
import { Icon } from "../ui/icon";
import { STATE_LOOK } from "../ui/state-look";

/** The reasons that add nothing to the word "private". */
const SAME_AS_PRIVATE = (["session kept local", "excluded project"] satisfies LocalReason[]).map(describeReason);

interface StateTagProps {
  state: MessageState;
  /** Whether the session is private. */
  isPrivate: boolean;
  reason: string;
}

export function StateTag({ state, isPrivate, reason: given }: StateTagProps): JSX.Element {
  if (given === "nothing to send") return <span class="tag state dim">{given}</span>;
  const word = state !== "local" ? state : isPrivate ? "private" : "not sent";
  const [tone, icon] = STATE_LOOK[word];
  const reason = SAME_AS_PRIVATE.includes(given) ? "" : given;
  return (
    <span class="tag state">
      <span class={`tag ${tone}`}>
        <Icon name={icon} />
        {word}
      </span>
      {reason && (
        <span class={reason === "extraction failed" ? "error clip" : "dim clip"} title={reason}>
          · {reason}
        </span>
      )}
    </span>
  );
}
