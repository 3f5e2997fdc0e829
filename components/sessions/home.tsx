import type { JSX } from "preact";
import { pageLink } from "../../lib/view/routes";
import { useOverview } from "../../lib/view/status";
import { VerifyAll } from "../alignment/verify-all";
import { Connections } from "../status/connections";
import { Diagnostics } from "../status/diagnostics";
import { TemporaryInstall } from "../status/temporary-install";
import { Totals } from "../status/totals";
import { VerdictNotice } from "../status/verdict";
import { PageLink } from "../ui/page-link";

export function Home(): JSX.Element | null {
  const overview = useOverview();
  if (!overview) return null;
  return (
    <div class="stack">
      <div class="row wrap">
        <h2 class="grow">Status</h2>
        <Connections overview={overview} />
      </div>
      <VerdictNotice overview={overview} />
      <TemporaryInstall brief />
      <Totals overview={overview} />
      {overview.config.connection && <VerifyAll />}
      <p class="dim">
        Choose a session, or press <kbd>/</kbd> to search them all. <kbd>?</kbd> lists the keys. Older sessions can be{" "}
        <PageLink page="options" hash="#history">
          imported from the engine
        </PageLink>{" "}
        or <a href={pageLink("import")}>from files</a>.
      </p>
      <Diagnostics />
    </div>
  );
}
