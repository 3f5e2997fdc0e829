import type { JSX } from "preact";
import * as v from "valibot";
import type { DeliveryStatus } from "../../lib/delivery/model/explain-state";
import { memoryLineOf } from "../../lib/delivery/model/memory-line";
import { useTabState } from "../../lib/view/stored-state";
import { FlushButton } from "../status/flush-button";
import { Icon } from "../ui/icon";
import { lazy } from "../ui/lazy";
import { STATE_LOOK } from "../ui/state-look";
import "./alignment.css";

const AlignmentPanel = lazy(async () => (await import("./alignment-panel")).AlignmentPanel);

/** What of a session has reached memory, in one line that opens to the details. */
export function MemoryBar({ deliveryStatus }: { deliveryStatus: DeliveryStatus }): JSX.Element {
  const { session, config } = deliveryStatus;
  const [isOpen, setIsOpen] = useTabState("memory details", v.boolean(), false);
  const { state, text } = memoryLineOf(deliveryStatus);
  const [tone, icon] = STATE_LOOK[state];
  return (
    <section class="memory-bar" aria-label="Memory">
      <div class="row wrap">
        <span class={`tag ${tone}`}>
          <Icon name={icon} />
        </span>
        <p class="grow clip" title={text}>
          {text}
        </p>
        {config.connection && (
          <FlushButton
            only={session.id}
            pending={session.counts.pending}
            isShown={(isOpen && state !== "private") || session.counts.pending > 0}
          />
        )}
        <button type="button" class="quiet" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          Details <Icon name={isOpen ? "down" : "right"} />
        </button>
      </div>
      {isOpen && <AlignmentPanel deliveryStatus={deliveryStatus} />}
    </section>
  );
}
