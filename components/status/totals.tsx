import type { JSX } from "preact";
import { number, waited } from "../../lib/format/units";
import type { Overview } from "../../lib/status/overview";
import { useNow } from "../../lib/view/live";
import { FlushButton } from "./flush-button";

export function Totals({ overview: { totals, oldestPending, config } }: { overview: Overview }): JSX.Element {
  const age = useNow() - (oldestPending ?? 0);
  return (
    <div class="row wrap">
      <p
        class="grow"
        data-totals
        title="Pending: recorded, and still to be sent. Committed: sent, and read back from memory."
      >
        <strong>{number(totals.pending)}</strong> pending
        {oldestPending !== undefined && <span class="dim"> (oldest {waited(age)})</span>} ·{" "}
        <strong>{number(totals.committed)}</strong> committed
      </p>
      {config.connection && <FlushButton pending={totals.pending} />}
    </div>
  );
}
