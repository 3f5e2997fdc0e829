import type { JSX } from "preact";
import type { Remedy } from "../../lib/status/problem";
import { useApp } from "../../lib/view/app";
import { memoryLink, sessionLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";
import { PageLink } from "../ui/page-link";

const WithdrawButton = lazy(async () => (await import("../withdrawal/withdraw-dialog")).WithdrawButton);

export function RemedyButton({ remedy }: { remedy: Remedy }): JSX.Element {
  const { commands, requestAccess } = useApp();
  switch (remedy.kind) {
    case "settings":
      return (
        <PageLink class="button" page="options" hash={`#${remedy.section}`}>
          {remedy.label}
        </PageLink>
      );
    case "session":
      return (
        <PageLink class="button" page="sessions" hash={sessionLink(remedy.sessionId, remedy.messageId)}>
          Open the session
        </PageLink>
      );
    case "agent":
      return (
        <a class="button" href={remedy.url} target="_blank" rel="noreferrer">
          Open in the agent
        </a>
      );
    case "memory":
      return (
        <PageLink class="button" page="sessions" hash={memoryLink(remedy.uri)}>
          Open the memory
        </PageLink>
      );
    case "read again":
      return <ActionButton work={() => commands.readAgain(remedy.sessionId)}>Read again</ActionButton>;
    case "extract again":
      return (
        <WithdrawButton kind="replace" ids={[remedy.sessionId]} title="Check the server's model first">
          Try again
        </WithdrawButton>
      );
    case "allow":
      return <ActionButton work={() => requestAccess([remedy.url])}>Allow access</ActionButton>;
    case "stop deleting":
      return <ActionButton work={() => commands.stopDeleting()}>Stop</ActionButton>;
    case "resume":
      return <ActionButton work={() => commands.saveSettings({ paused: false })}>Resume delivery</ActionButton>;
  }
}
