import type { JSX } from "preact";
import type { MessageState } from "../../lib/transcript/counts";
import { Icon } from "../ui/icon";

const LOOK = {
  pending: ["warn", "pending"],
  committed: ["ok", "ok"],
  private: ["dim", "private"],
  "not sent": ["dim", "local"],
} as const;

interface StateTagProps {
  state: MessageState;
  /** Whether the session is private. */
  isPrivate: boolean;
  reason: string;
}

export function StateTag({ state, isPrivate, reason: given }: StateTagProps): JSX.Element {
  if (given === "nothing to send") return <span class="tag state dim">{given}</span>;
  const word = state !== "local" ? state : isPrivate ? "private" : "not sent";
  const [tone, icon] = LOOK[word];
  const reason = /^private (?:session|project)$/.test(given) ? "" : given;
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
