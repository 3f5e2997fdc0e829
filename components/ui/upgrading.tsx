import type { ReadonlySignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";

/** The share of the database that is up to date, or that the extension must restart before it can begin. */
export type UpgradeStep = number | "restart";

interface UpgradingProps {
  /** Nothing, unless an upgrade is under way. */
  step: ReadonlySignal<UpgradeStep | undefined>;
  children: ComponentChildren;
}

/** No query is answered during an upgrade, so the page would stay blank. */
export function Upgrading({ step: { value: step }, children }: UpgradingProps): JSX.Element {
  if (step === undefined) return <>{children}</>;
  return (
    <main class="empty">
      <h1>Keptlog has been updated</h1>
      {step === "restart" ? (
        <p role="status">It is about to restart, which closes this page. Open it again in a moment.</p>
      ) : (
        <>
          <progress aria-label="Updating your transcripts" value={step} />
          <p>Your transcripts are being stored in a new way. It happens once, and carries on after a restart.</p>
        </>
      )}
    </main>
  );
}
