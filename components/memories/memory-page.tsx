// One memory: what it says, where that came from, and where it was recalled.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { MEMORY_SERVER } from "../../lib/destinations/registry";
import { plural } from "../../lib/format/plural";
import { dateTime, when } from "../../lib/format/units";
import { isOnServer, type Memory, titleOfMemory } from "../../lib/memories/model/memory";
import { useCommands } from "../../lib/view/app";
import { useNow } from "../../lib/view/live";
import { memoryLink, sessionLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { Notice } from "../ui/notice";
import { History } from "./history";
import { describePlace } from "./memory-list";
import { MemoryText } from "./memory-text";
import { type LoadedMemories, type MemoriesStatus, useBlame, useRecallsOf } from "./use-memories";

const AT_FIRST = 10;
const MAX_IN_FOLDER = 100;

function Recalls({ uri }: { uri: string }): JSX.Element | null {
  const [limit, setLimit] = useState(AT_FIRST);
  const recalls = useRecallsOf(uri, limit);
  const now = useNow();
  if (!recalls) return null;
  const { total, newest } = recalls;
  return (
    <section class="stack" aria-label="Recalls">
      <h3>{total > 0 ? `Recalled into ${plural(total, "prompt")}` : "No recall seen"}</h3>
      {total === 0 && <p class="dim">The agent may still have been given it where Keptlog could not see.</p>}
      <ol class="plain hits">
        {newest.map(({ sessionId, messageId, at, title, prompt }) => (
          <li key={sessionLink(sessionId, messageId)}>
            <a class="row" href={sessionLink(sessionId, messageId)}>
              <strong class="clip">{title}</strong>
              <span class="grow clip">{prompt}</span>
              <span class="tag dim" title={dateTime(at)}>
                {when(at, now)}
              </span>
            </a>
          </li>
        ))}
      </ol>
      {total > limit && (
        <button type="button" onClick={() => setLimit(limit * 5)}>
          Show more prompts
        </button>
      )}
    </section>
  );
}

function Folder({ uri, loaded }: { uri: string; loaded: LoadedMemories | undefined }): JSX.Element {
  const within =
    loaded?.memories.filter((memory) => isOnServer(memory) && memory.uri.startsWith(uri.replace(/\/?$/, "/"))) ?? [];
  return (
    <>
      <p>
        This is a folder, whose summary the server can recall.{" "}
        {loaded?.isWhole && `It holds ${plural(within.length, "memory", "memories")}.`}
      </p>
      <ul class="break">
        {within.slice(0, MAX_IN_FOLDER).map((memory) => (
          <li key={memory.uri}>
            <a href={memoryLink(memory.uri)}>{titleOfMemory(memory)}</a>
          </li>
        ))}
        {within.length > MAX_IN_FOLDER && <li class="dim">and more, which the filter finds</li>}
      </ul>
    </>
  );
}

function CameBack({ memory: { uri, returned } }: { memory: Memory }): JSX.Element | null {
  const commands = useCommands();
  if (!returned) return null;
  return (
    <Notice tone="warn" live>
      <p>
        {returned.of === uri ? (
          "You forgot this memory, and it has come back."
        ) : (
          <>
            This says what <a href={memoryLink(returned.of)}>a memory that you forgot</a> said, so that has come back.
          </>
        )}{" "}
        Its history shows what brought it.
      </p>
      <ActionButton work={() => commands.keepMemory(uri)}>Keep it this time</ActionButton>
    </Notice>
  );
}

interface MemoryPageProps {
  uri: string;
  destination: string;
  memoriesStatus: MemoriesStatus;
  projects: ReadonlyMap<string, string>;
  loaded: LoadedMemories | undefined;
}

export function MemoryPage({
  uri,
  destination,
  memoriesStatus,
  projects,
  loaded,
}: MemoryPageProps): JSX.Element | null {
  const blame = useBlame(destination, uri);
  if (!blame) return null;
  const { memory, history } = blame;
  const place = MEMORY_SERVER.parseMemoryUri(uri);
  const isOffline = !memoriesStatus.config.connection || memoriesStatus.status.state === "down";
  return (
    <>
      <header class="stack">
        <div class="row wrap">
          <h2 class="grow break" dir="auto">
            {titleOfMemory(memory ?? history.at(-1) ?? { uri, text: "" })}
          </h2>
          <span class="dim break">{describePlace(uri, projects)}</span>
        </div>
        <code class="dim break">{uri}</code>
      </header>
      {memory && <CameBack memory={memory} />}
      {memory && <MemoryText memory={memory} isOffline={isOffline} />}
      {place?.isFolder && <Folder uri={uri} loaded={loaded} />}
      {!memory && !place?.isFolder && (
        <Notice tone="info">
          {place
            ? "This memory is not in Keptlog's copy. It is very new, has been removed, or is another server's."
            : "That is not the address of a memory. Choose one from the list."}
        </Notice>
      )}
      {(memory || history.length > 0) && <History {...blame} isOffline={isOffline} />}
      {place && <Recalls uri={uri} />}
    </>
  );
}
