import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { FILE_BASED_AGENT_NAMES } from "../../lib/sources/agents";
import { firstSteps } from "../../lib/status/first-steps";
import type { Overview } from "../../lib/status/overview";
import { runningFileJobs } from "../../lib/view/file-jobs";
import { useKeys } from "../../lib/view/keys";
import { pageLink } from "../../lib/view/routes";
import { useOverview } from "../../lib/view/status";
import { VerifyAll } from "../alignment/verify-all";
import { AutomaticBackup } from "../data/automatic-backup";
import { BackupSettings } from "../data/backup-settings";
import { IndexSettings } from "../data/index-settings";
import { RetentionSettings } from "../data/retention-settings";
import { StorageUse } from "../data/storage-use";
import { GetStarted } from "../first-run/get-started";
import { RestoreOffer } from "../first-run/restore-offer";
import { TopBar } from "../frame/top-bar";
import { AgentSettings } from "../recall/agent-settings";
import { Connections } from "../status/connections";
import { Diagnostics } from "../status/diagnostics";
import { TemporaryInstall } from "../status/temporary-install";
import { UnfinishedNotice } from "../status/unfinished";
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
import { useWithoutWindow, WindowSettings } from "./window-settings";
import "./settings.css";

const SECTIONS = {
  engines: "OpenCode",
  companion: FILE_BASED_AGENT_NAMES,
  memory: "Memory server",
  privacy: "What is sent",
  agents: "What agents get",
  prices: "Your prices",
  notifications: "Notifications",
  window: "With no window open",
  history: "Older history",
  data: "Your data",
  advanced: "Advanced",
  diagnostics: "Diagnostics",
};

function Section({ id, children }: { id: keyof typeof SECTIONS; children: ComponentChildren }): JSX.Element {
  return (
    <section id={id} class="card" aria-label={SECTIONS[id]}>
      <div class="stack">
        <h2>{SECTIONS[id]}</h2>
        {children}
      </div>
    </section>
  );
}

function Sections({ overview }: { overview: Overview }): JSX.Element {
  const { config } = overview;
  const [steps, withoutWindow] = [firstSteps(overview), useWithoutWindow()];
  return (
    <div id="start" class="stack">
      <TemporaryInstall />
      <RestoreOffer overview={overview} />
      {steps.length > 0 && <GetStarted overview={overview} steps={steps} withoutWindow={withoutWindow} />}
      <div class="row wrap connections">
        <Connections overview={overview} />
      </div>
      <UnfinishedNotice />
      <Section id="engines">
        <PairingForm overview={overview} />
        <EngineSettings overview={overview} />
      </Section>
      <Section id="companion">
        <CompanionSettings status={overview.companion} />
      </Section>
      <Section id="memory">
        <MemorySettings overview={overview} />
        <VaultFindings overview={overview} />
        {config.connection && <VerifyAll />}
        <PeerSettings />
      </Section>
      <Section id="privacy">
        <PrivacySettings config={config} />
      </Section>
      <Section id="agents">
        <AgentSettings stored={config.settings} />
      </Section>
      <Section id="prices">
        <PriceEditor />
      </Section>
      <Section id="notifications">
        <NotificationSettings notify={config.settings.notify} />
      </Section>
      <Section id="window">{withoutWindow && <WindowSettings withoutWindow={withoutWindow} />}</Section>
      <Section id="history">
        <HistorySettings />
      </Section>
      <Section id="data">
        <StorageUse />
        <IndexSettings />
        <AutomaticBackup overview={overview} />
        <BackupSettings config={config} />
        <RetentionSettings stored={config.settings} />
      </Section>
      <Section id="advanced">
        <AdvancedSettings stored={config.settings} />
      </Section>
      <Section id="diagnostics">
        <Diagnostics />
      </Section>
    </div>
  );
}

/** The id of the last section that begins in the upper part of the view. */
function sectionInView(view: HTMLElement): string | undefined {
  const line = view.getBoundingClientRect().top + 100;
  return [...view.querySelectorAll("section[id]")].findLast((section) => section.getBoundingClientRect().top < line)
    ?.id;
}

export function SettingsPage(): JSX.Element {
  const overview = useOverview();
  const isNew = !!overview && firstSteps(overview).length > 0;
  const field = useRef<HTMLInputElement>(null);
  const [current, setCurrent] = useState<string>();
  // A reload then returns to the same section.
  useEffect(() => void (current && history.replaceState(null, "", `#${current}`)), [current]);
  useKeys({ "/": () => field.current?.focus() });
  useEffect(() => document.getElementById(location.hash.slice(1))?.scrollIntoView(), [!overview]);
  const search = (text: string): void =>
    void open(`sessions.html${pageLink("search", text)}`, runningFileJobs.value > 0 ? "_blank" : "_self");
  return (
    <div class="frame">
      <TopBar current="settings" field={field} onSearch={search} />
      <main
        class="settings"
        onScroll={({ currentTarget }) => setCurrent(sectionInView(currentTarget) ?? (isNew ? "start" : undefined))}
      >
        <nav aria-label="Settings">
          {Object.entries({ ...(isNew && { start: "Get started" }), ...SECTIONS }).map(([id, title]) => (
            <a
              key={id}
              class="item"
              href={`#${id}`}
              aria-current={id === (current ?? (isNew ? "start" : "engines")) ? "location" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        {overview && <Sections overview={overview} />}
      </main>
    </div>
  );
}
