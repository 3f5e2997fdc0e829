import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { FILE_BASED_AGENT_NAMES } from "../../lib/sources/agents";
import { firstSteps } from "../../lib/status/first-steps";
import { useOverview } from "../../lib/view/status";
import { VerifyAll } from "../alignment/verify-all";
import { BackupSettings } from "../data/backup-settings";
import { IndexSettings } from "../data/index-settings";
import { RetentionSettings } from "../data/retention-settings";
import { StorageUse } from "../data/storage-use";
import { Connections } from "../status/connections";
import { Diagnostics } from "../status/diagnostics";
import { FirstStepsBrief } from "../status/first-steps";
import { TemporaryInstall } from "../status/temporary-install";
import { UnfinishedNotice } from "../status/unfinished";
import { PageLink } from "../ui/page-link";
import { PriceEditor } from "../usage/price-editor";
import { AdvancedSettings } from "./advanced-settings";
import { CompanionSettings } from "./companion-settings";
import { EngineSettings } from "./engine-settings";
import { HistorySettings } from "./history-settings";
import { MemorySettings } from "./memory-settings";
import { NotificationSettings } from "./notification-settings";
import { PairingForm } from "./pairing-form";
import { PeerSettings } from "./peer-settings";
import { PrivacySettings } from "./privacy-settings";
import { VaultFindings } from "./vault-findings";
import "./settings.css";

function Section({ id, title, children }: { id: string; title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section id={id} aria-label={title}>
      <div class="stack">
        <h2>{title}</h2>
        {children}
      </div>
    </section>
  );
}

export function SettingsPage(): JSX.Element | null {
  const overview = useOverview();
  const loaded = overview !== undefined;
  useEffect(() => {
    if (loaded) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }, [loaded]);
  if (!overview) return null;
  return (
    <div class="settings">
      <header class="row wrap">
        <img src="/icon/48.png" width="24" height="24" alt="" />
        <h1 class="grow">Keptlog</h1>
        <Connections overview={overview} />
        <PageLink class="button" page="sessions" hash="#/">
          Open sessions
        </PageLink>
      </header>
      <main>
        <p class="lead">
          Keptlog keeps every conversation with your coding agents in this browser, delivers it to OpenViking once, and
          shows the proof. Recording OpenCode needs only its running engine.
        </p>
        <FirstStepsBrief steps={firstSteps(overview)} />
        <TemporaryInstall />
        <UnfinishedNotice />
        <Section id="engines" title="Engine">
          <PairingForm overview={overview} />
          <EngineSettings overview={overview} />
        </Section>
        <Section id="companion" title={FILE_BASED_AGENT_NAMES}>
          <CompanionSettings status={overview.companion} />
        </Section>
        <Section id="memory" title="Memory server">
          <MemorySettings overview={overview} />
          <VaultFindings overview={overview} />
          {overview.config.connection && <VerifyAll />}
          <PeerSettings />
        </Section>
        <Section id="privacy" title="What is sent">
          <PrivacySettings config={overview.config} />
        </Section>
        <Section id="prices" title="Your prices">
          <PriceEditor />
        </Section>
        <Section id="notifications" title="Notifications">
          <NotificationSettings notify={overview.config.settings.notify} />
        </Section>
        <Section id="history" title="Older history">
          <HistorySettings />
        </Section>
        <Section id="data" title="Your data">
          <StorageUse />
          <IndexSettings />
          <BackupSettings config={overview.config} />
          <RetentionSettings settings={overview.config.settings} />
        </Section>
        <Section id="advanced" title="Advanced">
          <AdvancedSettings settings={overview.config.settings} />
          <Diagnostics />
        </Section>
      </main>
    </div>
  );
}
