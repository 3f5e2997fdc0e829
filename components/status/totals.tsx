import type { JSX } from "preact";
import { duration, number } from "../../lib/format/units";
import type { Overview } from "../../lib/log/verdict";
import { useCommands } from "../../lib/view/app";
import { useNow } from "../../lib/view/live";
import { ActionButton } from "../ui/buttons";

export function Totals({ overview: { totals, oldestPending, config } }: { overview: Overview }): JSX.Element {
  const commands = useCommands();
  const age = useNow() - (oldestPending ?? 0);
  return (
    <div class="row wrap">
      <p class="grow" data-totals>
        <strong>{number(totals.pending)}</strong> pending
        {oldestPending !== undefined && (
          <span class="dim"> (oldest {age < 60_000 ? "under 1 min" : duration(age)})</span>
        )}{" "}
        · <strong>{number(totals.committed)}</strong> committed
      </p>
      <ActionButton
        work={() => commands.flush()}
        disabled={!config.connection}
        title={config.connection ? undefined : "Connect a memory server first"}
      >
        Flush now
      </ActionButton>
    </div>
  );
}
