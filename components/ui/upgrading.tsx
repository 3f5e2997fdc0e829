import type { ReadonlySignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { ProgressBar } from "./progress-bar";

/** The fraction of the database that has been migrated, or "restart" if the extension must reload first. */
export type UpgradeStep = number | "restart";

interface UpgradingProps {
  /** Undefined unless a migration is running. */
  step: ReadonlySignal<UpgradeStep | undefined>;
  children: ComponentChildren;
}

/** Shows a migration's progress. No query is answered meanwhile, so the page would otherwise stay blank. */
export function Upgrading({ step: { value: step }, children }: UpgradingProps): JSX.Element {
  if (step === undefined) return <>{children}</>;
  return (
    <main class="empty">
      <h1>Keptlog has been updated</h1>
      {step === "restart" ? (
        <p role="status">It is about to restart, which closes this page. Open it again in a moment.</p>
      ) : (
        <>
          <div class="row">
            <ProgressBar label="Updating your transcripts" done={step} total={1} />
          </div>
          <p>Your transcripts are being stored in a new way. It happens once, and carries on after a restart.</p>
        </>
      )}
    </main>
  );
}
