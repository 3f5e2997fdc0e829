import type { JSX } from "preact";
import { useSessionNames, useSessions } from "../../lib/view/sessions";
import { useOverview } from "../../lib/view/status";
import { LogView } from "../logs/log-view";
import { useRememberedFilter } from "../logs/use-log";
import { CopyButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { PageLink } from "../ui/page-link";
import { Connections } from "./connections";
import { RecentSessions } from "./recent-sessions";
import { TemporaryInstall } from "./temporary-install";
import { useDiagnostics } from "./use-diagnostics";
import "./popup.css";
import { Totals } from "./totals";
import { VerdictNotice } from "./verdict";
import { WorkingNow, workingSessions } from "./working-now";

export function Popup(): JSX.Element {
  const overview = useOverview();
  const sessions = useSessions();
  const names = useSessionNames(sessions);
  const working = workingSessions(sessions ?? []);
  const filter = useRememberedFilter();
  const diagnostics = useDiagnostics();
  return (
    <div class="popup">
      <header class="row">
        <h1>Keptlog</h1>
        <div class="row grow lights">{overview && <Connections overview={overview} />}</div>
        <CopyButton icon="bug" label="Copy diagnostics" text={diagnostics} />
        <PageLink
          class="button quiet"
          page="sessions"
          hash="#/sessions"
          aria-label="Open sessions"
          title="Open sessions"
        >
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
            <WorkingNow working={working} />
            {sessions && <RecentSessions sessions={sessions} working={working} />}
          </section>
        )}
        <LogView state={filter} names={names} />
      </main>
    </div>
  );
}
