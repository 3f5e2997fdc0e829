import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { groupRows, type UsageRow } from "../../lib/usage/report";
import { Dialog } from "../ui/dialog";
import { Notice } from "../ui/notice";
import { PriceEditor } from "./price-editor";

const MODELS_NAMED = 3;

/** Names the models that the costs leave out, and offers to add their prices. */
export function Prices({ rows }: { rows: UsageRow[] }): JSX.Element {
  const [isOpen, setIsOpen] = useState(false);
  const unpriced = groupRows(
    rows.filter((row) => row.unpriced > 0),
    ({ model }) => model,
  );
  const requests = unpriced.reduce((sum, [, usage]) => sum + usage.unpriced, 0);
  const models = unpriced.map(([model]) => model).filter(Boolean);
  const named = unpriced.slice(0, MODELS_NAMED).map(([model]) => model || "a model that the agent did not name");
  if (unpriced.length > MODELS_NAMED) named.push(plural(unpriced.length - MODELS_NAMED, "other model"));
  return (
    <>
      {requests > 0 && (
        <Notice tone="info">
          <p>
            No price is known for {new Intl.ListFormat("en").format(named)}, so the costs leave out{" "}
            {plural(requests, "request")}.
          </p>
          {models.length > 0 && (
            <button type="button" onClick={() => setIsOpen(true)}>
              Add a price…
            </button>
          )}
        </Notice>
      )}
      {isOpen && (
        <Dialog title="Your prices" onClose={() => setIsOpen(false)}>
          <PriceEditor unpriced={models} />
        </Dialog>
      )}
    </>
  );
}
