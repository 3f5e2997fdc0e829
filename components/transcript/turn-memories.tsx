// Shows the memories that a prompt was given, and those that its turn created or changed.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { MEMORY_SERVER } from "../../lib/destinations/registry";
import { describeTurns, type MemoryChangeRow, titleOfMemory } from "../../lib/memories/model/memory";
import type { Recall } from "../../lib/memories/model/recall";
import { memoryLink } from "../../lib/view/routes";

const AT_FIRST = 8;

interface Item {
  uri: string;
  title: string;
  note?: string;
}

function Links({ label, items }: { label: string; items: Item[] }): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? items : items.slice(0, AT_FIRST);
  return (
    <div class="row wrap turn-memories">
      <span class="dim">{label}</span>
      {shown.map(({ uri, title, note }, i) =>
        MEMORY_SERVER.parseMemoryUri(uri) ? (
          <a key={i} class="clip" href={memoryLink(uri)} data-memory-uri={uri} title={uri}>
            {note && <span class="dim">{note} </span>}
            {title}
          </a>
        ) : (
          <span key={i} class="clip" title={uri}>
            {title}
          </span>
        ),
      )}
      {shown.length < items.length && (
        <button type="button" class="quiet" onClick={() => setShowsAll(true)}>
          {items.length - shown.length} more
        </button>
      )}
    </div>
  );
}

export const Given = ({ recall }: { recall: Recall }): JSX.Element | null =>
  recall.given.length > 0 ? <Links label="The agent was given" items={recall.given} /> : null;

const NOTES: Partial<Record<MemoryChangeRow["change"], string>> = { updated: "changed:", deleted: "removed:" };

/** A memory is traced only to a commit, so all of that commit's turns are named. */
export function Taught({ changes }: { changes: MemoryChangeRow[] }): JSX.Element {
  const byLabel = new Map<string, Map<string, Item>>();
  for (const change of changes) {
    const { origin, uri } = change;
    const label = origin && origin.turns.length > 1 ? `Together, ${describeTurns(origin)} taught` : "This turn taught";
    const items = byLabel.get(label) ?? new Map<string, Item>();
    byLabel.set(label, items.set(uri, { uri, title: titleOfMemory(change), note: NOTES[change.change] }));
  }
  return (
    <>
      {[...byLabel].map(([label, items]) => (
        <Links key={label} label={label} items={[...items.values()]} />
      ))}
    </>
  );
}
