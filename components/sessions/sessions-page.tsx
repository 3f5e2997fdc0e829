import type { JSX } from "preact";
import { explainState } from "../../lib/core/explain-state";
import type { SessionId } from "../../lib/core/ids";
import { titleOf } from "../../lib/core/records";
import { useCommands } from "../../lib/view/app";
import { useAddressedFilter } from "../../lib/view/logs";
import { sessionLink, useRoute } from "../../lib/view/routes";
import { useSessions, useTitles } from "../../lib/view/sessions";
import { useStanding } from "../../lib/view/status";
import { useMessages } from "../../lib/view/transcript";
import { AlignmentPanel } from "../alignment/alignment-panel";
import { HoldUps } from "../alignment/findings";
import { LogView } from "../logs/log-view";
import { StateTag } from "../transcript/state-tag";
import { ActionButton } from "../ui/buttons";

function Transcript({ id }: { id: SessionId }): JSX.Element {
  const standing = useStanding(id);
  const messages = useMessages(id);
  const commands = useCommands();
  if (!standing) return <p class="empty">{standing === null && "This session is not recorded."}</p>;
  return (
    <div class="stack">
      <div class="row">
        <h2 class="grow">{titleOf(standing.session)}</h2>
        <ActionButton work={() => commands.flush(id)}>Flush now</ActionButton>
      </div>
      {standing.session.secondRuntime && (
        <p class="warn">This session cannot be recorded: it runs on the engine's second runtime.</p>
      )}
      <HoldUps standing={standing} />
      <AlignmentPanel standing={standing} />
      {messages?.map(({ message, parts }) => (
        <article key={message.id} data-message-id={message.id} data-state={message.state}>
          <header class="row">
            <strong class="grow">{message.info?.role === "user" ? "You" : "Agent"}</strong>
            <StateTag state={message.state} reason={explainState(message, standing)} />
          </header>
          {parts.map(({ data }) => (
            <pre key={data.id}>{data.text ?? data.tool}</pre>
          ))}
        </article>
      ))}
    </div>
  );
}

function Logs({ titles }: { titles: ReadonlyMap<string, string> }): JSX.Element {
  return (
    <div style={{ display: "flex", height: "95vh" }}>
      <LogView full state={useAddressedFilter()} titles={titles} />
    </div>
  );
}

export function SessionsPage(): JSX.Element {
  const route = useRoute();
  const sessions = useSessions();
  const titles = useTitles(sessions);
  return (
    <div style={{ display: "grid", gridTemplateColumns: "260px 1fr", gap: "16px", padding: "12px" }}>
      <nav class="stack">
        <h1>Keptlog</h1>
        {sessions?.map((session) => (
          <a key={session.id} href={sessionLink(session.id)} data-session-id={session.id}>
            {titleOf(session)}
          </a>
        ))}
      </nav>
      <main>
        {route.page === "logs" ? (
          <Logs titles={titles} />
        ) : route.page === "session" ? (
          <Transcript id={route.sessionId} />
        ) : (
          <p class="empty">Choose a session.</p>
        )}
      </main>
    </div>
  );
}
