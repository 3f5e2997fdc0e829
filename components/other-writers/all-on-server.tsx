// Lists every session with content that should not be on the memory server, with one remedy for each cause.

import type { JSX } from "preact";
import { describeSentWrongly } from "../../lib/delivery/model/exposure";
import { plural } from "../../lib/format/plural";
import type { Config } from "../../lib/settings/settings";
import { agentWith } from "../../lib/sources/agents";
import type { SessionId } from "../../lib/transcript/ids";
import type { Session } from "../../lib/transcript/session";
import { titleOf } from "../../lib/transcript/session";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { Listing } from "../ui/listing";
import { Notice } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { WithdrawButton } from "../withdrawal/withdraw-dialog";
import { PluginSettings } from "./plugin-settings";
import { useOnServer } from "./use-on-server";

const idsOf = (sessions: Session[]): SessionId[] => sessions.map(({ id }) => id);

function Sessions({
  label,
  sessions,
  about,
}: {
  label: string;
  sessions: Session[];
  about: (session: Session) => string;
}): JSX.Element {
  return (
    <Listing label={label} items={sessions}>
      {(session) => (
        <>
          <PageLink page="sessions" hash={sessionLink(session.id)}>
            {titleOf(session)}
          </PageLink>{" "}
          <span class="dim">· {about(session)}</span>
        </>
      )}
    </Listing>
  );
}

export function AllOnServer({ config }: { config: Config }): JSX.Element | null {
  const commands = useCommands();
  const found = useOnServer(config.connection?.destination);
  if (!found) return null;
  const { exposed, paused, sentWrongly } = found;
  const captured = [...exposed, ...paused];
  const about = (session: Session): string =>
    `${agentWith(session.format).agent} · ${session.foreignRows ? "private" : "paused"}`;
  return (
    <>
      {captured.length > 0 && (
        <Notice tone="error" live>
          <p>
            Something else, probably OpenViking's plugin, has sent {plural(captured.length, "session")} to the memory
            server.
          </p>
          <Sessions label="Sessions that another writer has sent" sessions={captured} about={about} />
          <PluginSettings />
          {paused.length > 0 && (
            <p>Continuing counts the messages that are found in its rows as committed, and sends the rest.</p>
          )}
          <div class="row wrap">
            {exposed.length > 0 && (
              <WithdrawButton kind="take back" ids={idsOf(exposed)}>
                Remove {plural(exposed.length, "private session")} from the server…
              </WithdrawButton>
            )}
            {paused.length > 0 && (
              <ActionButton work={() => commands.acceptAll()}>
                Continue from here in {plural(paused.length, "session")}
              </ActionButton>
            )}
          </div>
        </Notice>
      )}
      {sentWrongly.length > 0 && (
        <Notice tone="warn" live>
          <p>
            Of {plural(sentWrongly.length, "session")}, the memory server was sent something that today's rules keep
            here. Nothing is removed unless you ask. Open a session to replace it with only the rest.
          </p>
          <Sessions label="Sessions that were sent wrongly" sessions={sentWrongly} about={describeSentWrongly} />
          <div class="row wrap">
            <WithdrawButton kind="take back" ids={idsOf(sentWrongly)}>
              Take back {plural(sentWrongly.length, "session")}…
            </WithdrawButton>
          </div>
        </Notice>
      )}
    </>
  );
}
