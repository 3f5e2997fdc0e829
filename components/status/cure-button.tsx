import type { JSX } from "preact";
import type { Cure } from "../../lib/log/problem";
import { useApp } from "../../lib/view/app";
import { memoryLink, sessionLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";
import { PageLink } from "../ui/page-link";

const WithdrawButton = lazy(async () => (await import("../withdrawal/withdraw-dialog")).WithdrawButton);

export function CureButton({ cure }: { cure: Cure }): JSX.Element {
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
    case "agent":
      return (
        <a class="button" href={cure.url} target="_blank" rel="noreferrer">
          Open in the agent
        </a>
      );
    case "memory":
      return (
        <PageLink class="button" page="sessions" hash={memoryLink(cure.uri)}>
          Open the memory
        </PageLink>
      );
    case "read again":
      return <ActionButton work={() => commands.readAgain(cure.sessionId)}>Read again</ActionButton>;
    case "extract again":
      return (
        <WithdrawButton kind="replace" ids={[cure.sessionId]} title="Check the server's model first">
          Try again
        </WithdrawButton>
      );
    case "allow":
      return <ActionButton work={() => requestAccess([cure.url])}>Allow access</ActionButton>;
    case "resume":
      return <ActionButton work={() => commands.saveSettings({ paused: false })}>Resume delivery</ActionButton>;
  }
}
