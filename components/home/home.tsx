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
import { DaySummaryView } from "./day-summary";

export function Home({ day }: { day: string }): JSX.Element {
  const overview = useOverview();
  return (
    <div class="stack" hidden={!overview}>
      <div class="row wrap">
        <h2 class="grow">Status</h2>
        {overview && <Connections overview={overview} />}
      </div>
      {overview && <VerdictNotice overview={overview} />}
      <TemporaryInstall brief />
      {overview && <Totals overview={overview} />}
      <DaySummaryView asked={day} />
      {overview?.config.connection && <VerifyAll />}
      <p class="dim">
        Press <kbd>/</kbd> to search all sessions. <kbd>?</kbd> lists the keys. Older sessions can be{" "}
        <PageLink page="options" hash="#history">
          imported from the engine
        </PageLink>{" "}
        or <a href={pageLink("import")}>from files</a>.
      </p>
      <Diagnostics />
    </div>
  );
}
