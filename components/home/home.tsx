import type { JSX } from "preact";
import type { Period } from "../../lib/activity/model/periods";
import { useOverview } from "../../lib/view/status";
import { Connections } from "../status/connections";
import { TemporaryInstall } from "../status/temporary-install";
import { Totals } from "../status/totals";
import { VerdictNotice } from "../status/verdict";
import { PeriodView } from "./period-view";
import "./home.css";

export function Home({ day, period }: { day: string; period: Period }): JSX.Element {
  const overview = useOverview();
  return (
    <div class="stack home" hidden={!overview}>
      {overview && (
        <section class="status-strip" aria-label="Status">
          <VerdictNotice overview={overview} />
          <div class="row wrap connections">
            <Connections overview={overview} />
          </div>
          <Totals overview={overview} />
        </section>
      )}
      <TemporaryInstall brief />
      <PeriodView asked={day} period={period} />
    </div>
  );
}
