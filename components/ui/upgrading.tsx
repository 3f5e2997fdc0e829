import type { ReadonlySignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";

interface UpgradingProps {
  /** How far an upgrade of the database has come, while there is one. */
  share: ReadonlySignal<number | undefined>;
  children: ComponentChildren;
}

/** No query is answered during an upgrade, so the page would stay blank. */
export function Upgrading({ share, children }: UpgradingProps): JSX.Element {
  if (share.value === undefined) return <>{children}</>;
  return (
    <main class="empty">
      <h2>Updating your transcripts</h2>
      <progress aria-label="Updating" value={share.value} />
      <p>This version of Keptlog stores them in a new way. It happens once, and carries on if the browser is closed.</p>
    </main>
  );
}
