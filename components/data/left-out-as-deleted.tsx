import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { Notice } from "../ui/notice";

/** Deleted messages stay deleted through an import or a restore. This notice offers to bring them back. */
export function LeftOutAsDeleted({
  messages,
  onBringBack,
}: {
  messages: number;
  onBringBack: () => void;
}): JSX.Element {
  return (
    <Notice tone="info" live>
      <p data-left-out>
        {plural(messages, "message was", "messages were")} left out, since you had deleted{" "}
        {messages === 1 ? "it" : "them"} here, or the originals.
      </p>
      <div>
        <button type="button" onClick={onBringBack}>
          Bring {messages === 1 ? "it" : "them"} back
        </button>
      </div>
    </Notice>
  );
}
