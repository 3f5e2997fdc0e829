import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { MemoryHit } from "../../lib/destinations/destination";
import { MEMORY_SERVER } from "../../lib/destinations/registry";
import { plural } from "../../lib/format/plural";
import { useCommands } from "../../lib/view/app";
import { memoryLink } from "../../lib/view/routes";
import { useIsConnected } from "../../lib/view/status";
import { ActionButton } from "../ui/buttons";
import { Notice } from "../ui/notice";

export function MemorySearch({ words }: { words: string }): JSX.Element {
  const connected = useIsConnected();
  const commands = useCommands();
  const [hits, setHits] = useState<MemoryHit[]>();
  return (
    <section class="stack" aria-label="Memories">
      <div class="row wrap">
        <ActionButton
          disabled={!connected}
          title={connected ? "Sends these words to the memory server" : "Connect a memory server first"}
          work={() => commands.searchMemory(words).then(setHits)}
        >
          Ask the memory server
        </ActionButton>
        {hits && (
          <span class="dim" role="status">
            {plural(hits.length, "memory", "memories")}, nearest first
          </span>
        )}
      </div>
      {hits?.map(({ uri, text }) => (
        <Notice key={uri} tone="info">
          <a href={memoryLink(uri)} data-memory-uri={uri}>
            <code>{MEMORY_SERVER.memoryLabel(uri)}</code>
          </a>
          <p class="verbatim">{text}</p>
        </Notice>
      ))}
    </section>
  );
}
