// Lets the user choose which memories to forget along with a session. None is selected by default.

import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { titleOfMemory } from "../../lib/memories/model/memory";
import type { RelatedMemory } from "../../lib/withdrawal/model/withdrawal";
import { useMemoriesStatus } from "../memories/use-memories";
import { Check } from "../ui/fields";
import { Listing } from "../ui/listing";

const groupsOf = (it: string): { why: RelatedMemory["why"]; heading: string; note?: string }[] => [
  {
    why: "holds a secret",
    heading: "Holding a secret",
    note: "To keep the rest of one, correct it under Memories instead.",
  },
  { why: "came from it alone", heading: `From ${it} alone` },
  { why: "changed by it", heading: `Only changed by ${it}`, note: "Forgetting one also loses what others taught it." },
];

interface MemoryChoiceProps {
  offered: RelatedMemory[];
  /** An extraction is still running. */
  running: boolean;
  many: boolean;
  chosen: ReadonlySet<string>;
  onChange: (chosen: ReadonlySet<string>) => void;
}

export function MemoryChoice({ offered, running, many, chosen, onChange }: MemoryChoiceProps): JSX.Element {
  function choose(memories: RelatedMemory[], isChosen: boolean): void {
    const next = new Set(chosen);
    for (const { uri } of memories) next[isChosen ? "add" : "delete"](uri);
    onChange(next);
  }
  const problem = useMemoriesStatus()?.sync?.problem;
  const it = many ? "them" : "it";
  return (
    <div class="stack part">
      <h3>
        {offered.length > 0
          ? "Memories stay, unless you choose to forget them"
          : `No memory on the server is known to come from ${it}`}
      </h3>
      {problem && <p class="warn">This may lack some memories, since not all could be read. {problem}</p>}
      {running && <p class="warn">An extraction is still running. What it makes stays, and shows beside its turns.</p>}
      {groupsOf(it).map(({ why, heading, note }) => {
        const memories = offered.filter((memory) => memory.why === why);
        return memories.length === 0 ? null : (
          <div key={why} class="stack group" data-offered={why}>
            <Check checked={memories.every(({ uri }) => chosen.has(uri))} onChange={(all) => choose(memories, all)}>
              <strong>{heading}</strong>: {plural(memories.length, "memory", "memories")}.{" "}
              <span class="dim">{note}</span>
            </Check>
            <Listing label={heading} items={memories}>
              {(memory) => (
                <>
                  <Check checked={chosen.has(memory.uri)} onChange={(one) => choose([memory], one)}>
                    {titleOfMemory(memory)}
                  </Check>
                  {(memory.text.includes("\n") || !memory.text.endsWith(titleOfMemory(memory))) && (
                    <details>
                      <summary class="dim">All of it</summary>
                      <pre>{memory.text}</pre>
                    </details>
                  )}
                </>
              )}
            </Listing>
          </div>
        );
      })}
    </div>
  );
}
