// Shows which content of a message is not sent to memory, and why.
import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import type { LeftOut } from "../../lib/transcript/placeholders";
import type { PrivateText } from "../../lib/transcript/tagged-spans";
import { Icon } from "../ui/icon";

interface NotSentProps extends LeftOut {
  hidden?: PrivateText;
  /** Another writer has sent this session too, without applying our rules. */
  hasOtherWriter?: boolean;
}

export function NotSent({ masked, cut, hidden, hasOtherWriter }: NotSentProps): JSX.Element | null {
  const reasons = [
    masked > 0 && `${plural(masked, "secret")} masked`,
    hidden && `${plural(hidden.characters, "character")} marked private`,
    cut > 0 && `${plural(cut, "character")} past the memory server's limit`,
  ].filter(Boolean);
  if (reasons.length === 0) return null;
  return (
    <p class={hidden?.unclosed ? "warn break" : "dim break"} data-held-back>
      <Icon name="local" /> {hasOtherWriter ? "Not sent by Keptlog" : "Kept from memory"}: {reasons.join(", ")}.
      {hasOtherWriter && " The other writer may have sent it."}
      {hidden?.unclosed && (
        <>
          {" "}
          A tag is never closed, so the rest stays here, starting at <code>{hidden.unclosed}</code>
        </>
      )}
    </p>
  );
}
