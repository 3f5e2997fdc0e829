import type { JSX } from "preact";
import { untestedNote } from "../../lib/log/engines";
import { type Cure, type Overview, verdictOf } from "../../lib/log/verdict";
import { useApp } from "../../lib/view/app";
import { memoryLink, sessionLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { AdviceNotice } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { UnfinishedNotice } from "./unfinished";

function CureButton({ cure }: { cure: Cure }): JSX.Element {
  const { commands, requestAccess } = useApp();
  switch (cure.kind) {
    case "settings":
      return (
        <PageLink class="button" page="options" hash={`#${cure.section}`}>
          {cure.label}
        </PageLink>
      );
    case "session":
      return (
        <PageLink class="button" page="sessions" hash={sessionLink(cure.sessionId, cure.messageId)}>
          Open the session
        </PageLink>
      );
    case "memory":
      return (
        <PageLink class="button" page="sessions" hash={memoryLink(cure.uri)}>
          Open the memory
        </PageLink>
      );
    case "allow":
      return <ActionButton work={() => requestAccess([cure.url])}>Allow access</ActionButton>;
    case "resume":
      return <ActionButton work={() => commands.saveSettings({ paused: false })}>Resume delivery</ActionButton>;
  }
}

export function VerdictNotice({ overview }: { overview: Overview }): JSX.Element {
  const verdict = verdictOf(overview);
  const notes = new Set(overview.engines.flatMap((engine) => (engine.state === "ok" && untestedNote(engine)) || []));
  return (
    <div class="verdict stack">
      <AdviceNotice tone={verdict.level} advice={verdict}>
        {verdict.cure && <CureButton cure={verdict.cure} />}
      </AdviceNotice>
      <UnfinishedNotice />
      {[...notes].map((note) => (
        <p key={note} class="dim">
          {note}
        </p>
      ))}
    </div>
  );
}
