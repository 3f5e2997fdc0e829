import type { JSX } from "preact";
import type { SessionId } from "../../lib/transcript/ids";
import { spentOf } from "../../lib/usage/ledger";
import { Money } from "./money";
import { useSpending } from "./use-usage";

export function SessionCost({ id }: { id: SessionId }): JSX.Element | null {
  const spending = useSpending(id);
  if (!spending || spentOf(spending.total) === 0) return null;
  const { own, total } = spending;
  return (
    <span class="tag dim" data-cost>
      <Money usage={own} />
      {spentOf(total) > spentOf(own) && (
        <span>
          · <Money usage={total} /> with subagents
        </span>
      )}
    </span>
  );
}
