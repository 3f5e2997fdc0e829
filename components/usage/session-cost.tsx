import type { JSX } from "preact";
import type { SessionId } from "../../lib/transcript/ids";
import { hasCost } from "../../lib/usage/format-cost";
import { spentOf } from "../../lib/usage/ledger";
import { Money } from "./money";
import { useSpending } from "./use-usage";

export function SessionCost({ id }: { id: SessionId }): JSX.Element | null {
  const spending = useSpending(id);
  if (!spending || !hasCost(spending.total)) return null;
  const { own, total } = spending;
  return (
    <span class="tag dim" data-cost>
      <Money usage={own} />
      {(spentOf(total) > spentOf(own) || total.unpriced > own.unpriced) && (
        <span>
          · <Money usage={total} /> with subagents
        </span>
      )}
    </span>
  );
}
