import type { JSX } from "preact";
import { useRememberedFilter } from "../../lib/view/logs";
import { useSessions, useTitles } from "../../lib/view/sessions";
import { useOverview } from "../../lib/view/status";
import { LogView } from "../logs/log-view";
import { Icon } from "../ui/icon";
import { PageLink } from "../ui/page-link";
import { Connections } from "./connections";
import { RecentSessions } from "./recent-sessions";
import { TemporaryInstall } from "./temporary-install";
import "./popup.css";
import { Totals } from "./totals";
import { VerdictNotice } from "./verdict";

export function Popup(): JSX.Element {
  const overview = useOverview();
  const sessions = useSessions();
  const titles = useTitles(sessions);
  const filter = useRememberedFilter();
  return (
    <div class="popup">
      <header class="row">
        <h1>Keptlog</h1>
        <div class="row grow lights">{overview && <Connections overview={overview} />}</div>
        <PageLink class="button quiet" page="sessions" hash="#/" aria-label="Open sessions" title="Open sessions">
          <Icon name="list" />
        </PageLink>
        <PageLink class="button quiet" page="options" aria-label="Settings" title="Settings">
          <Icon name="settings" />
        </PageLink>
      </header>
      <main>
        {overview && (
          <section class="stack summary" aria-label="Status">
            <VerdictNotice overview={overview} />
            <TemporaryInstall brief />
            <Totals overview={overview} />
            {sessions && <RecentSessions sessions={sessions} />}
          </section>
        )}
        <LogView state={filter} titles={titles} />
      </main>
    </div>
  );
}
