// The list of memories. It takes the whole width until one is opened beside it.

import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { peerOf } from "../../lib/delivery/model/peer";
import { projectName } from "../../lib/format/project-name";
import { ago, dateTime, number } from "../../lib/format/units";
import { locationKeyOf, projectFolderOf } from "../../lib/privacy/projects";
import type { Config } from "../../lib/settings/settings";
import type { Session } from "../../lib/transcript/session";
import { useAction } from "../../lib/view/action";
import { useApp } from "../../lib/view/app";
import { useNow } from "../../lib/view/live";
import { pageLink } from "../../lib/view/routes";
import { useSessions } from "../../lib/view/sessions";
import { IconButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { Notice, Outcome } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { MemoryList } from "./memory-list";
import { MemoryPage } from "./memory-page";
import { type MemoriesStatus, useMemories, useMemoriesStatus } from "./use-memories";
import "./memories.css";

/** Maps each project's name on the server to its display name. */
function projectNames(sessions: Session[], config: Config): Map<string, string> {
  const places = new Map(sessions.map((session) => [locationKeyOf(session), session]));
  return new Map(
    [...places.values()].map((session) => [
      peerOf(session, config) ?? "",
      projectName(projectFolderOf(session, config)),
    ]),
  );
}

function Freshness({
  memoriesStatus: { config, status, sync: mirror },
}: {
  memoriesStatus: MemoriesStatus;
}): JSX.Element {
  const { commands, opening } = useApp();
  const action = useAction();
  const now = useNow();
  const isReachable = !!config.connection && status.state !== "down";
  const refresh = (): void => action.run(() => commands.refreshMemories());
  useEffect(() => void (isReachable && !opening.value && refresh()), [isReachable, opening.value]);
  const { at, problem, progress } = mirror ?? {};
  const problemText = config.connection
    ? status.state === "down"
      ? status.detail
      : problem
    : "No memory server is connected";
  const age = at
    ? `This copy was read ${ago(at, now)}${problemText ? `, on ${dateTime(at)}` : ""}.`
    : "The memories have not been read yet.";
  return (
    <div class="stack pad freshness" data-copied-at={at}>
      {problemText ? (
        <Notice tone="warn" live>
          <p>
            {problemText.replace(/\.$/, "")}. {age}{" "}
            {!isReachable && (
              <PageLink page="options" hash="#memory">
                Open settings
              </PageLink>
            )}
          </p>
        </Notice>
      ) : null}
      {isReachable && (
        <div class="row">
          {progress?.total ? (
            <>
              <progress class="grow" aria-label="Reading the memories" max={progress.total} value={progress.read} />
              <span class="dim">
                {number(progress.read)} of {number(progress.total)}
              </span>
            </>
          ) : (
            <span class="dim" title={at ? dateTime(at) : undefined}>
              {problemText ? "" : age}
            </span>
          )}
          <IconButton icon="retry" label="Refresh" disabled={action.busy} onClick={refresh} />
          <Outcome action={action} />
        </div>
      )}
    </div>
  );
}

interface MemoriesLayoutProps {
  memoriesStatus: MemoriesStatus;
  destination: string;
  uri: string | undefined;
}

function MemoriesLayout({ memoriesStatus, destination, uri }: MemoriesLayoutProps): JSX.Element {
  const sessions = useSessions();
  const { config } = memoriesStatus;
  const loaded = useMemories(destination);
  const projects = useMemo(() => projectNames(sessions ?? [], config), [sessions, config]);
  return (
    <div class={uri ? "memories has-open" : "memories"}>
      <section class="memory-list" aria-label="Memories">
        <MemoryList loaded={loaded} currentUri={uri} projects={projects} memoriesStatus={memoriesStatus} />
      </section>
      {uri && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
        <section class="sheet" aria-label="The memory" tabIndex={0} key={uri}>
          <div class="stack">
            <a class="tag to-list" href={pageLink("memories")}>
              <Icon name="list" /> All memories
            </a>
            <MemoryPage
              uri={uri}
              destination={destination}
              memoriesStatus={memoriesStatus}
              projects={projects}
              loaded={loaded}
            />
          </div>
        </section>
      )}
      <Freshness memoriesStatus={memoriesStatus} />
    </div>
  );
}

export function MemoriesView({ uri }: Pick<MemoriesLayoutProps, "uri">): JSX.Element | null {
  const memoriesStatus = useMemoriesStatus();
  if (!memoriesStatus) return null;
  if (memoriesStatus.destination)
    return <MemoriesLayout memoriesStatus={memoriesStatus} destination={memoriesStatus.destination} uri={uri} />;
  return (
    <div class="empty">
      <h2>Memories</h2>
      <p>What your agent has learnt shows here, each with the conversation that it came from.</p>
      <PageLink class="button" page="options" hash="#memory">
        Connect a memory server
      </PageLink>
    </div>
  );
}
