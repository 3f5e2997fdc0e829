import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { MEMORY_SERVER } from "../../lib/destinations/registry";
import { plural } from "../../lib/format/plural";
import { dateTime, number, when } from "../../lib/format/units";
import {
  listMemories,
  type MemoryFilter,
  MemoryFilterSchema,
  NO_MEMORY_FILTER,
  peerOfMemory,
  USER_MEMORIES,
} from "../../lib/memories/model/list";
import { isOnServer, type Memory, titleOfMemory } from "../../lib/memories/model/memory";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { useLast, useNow } from "../../lib/view/live";
import { memoryLink } from "../../lib/view/routes";
import { useTabState } from "../../lib/view/stored-state";
import { Form } from "../ui/fields";
import { Icon } from "../ui/icon";
import { Outcome } from "../ui/notice";
import { type ListHandle, VirtualList } from "../ui/virtual-list";
import type { LoadedMemories, MemoriesStatus } from "./use-memories";

const ROW_HEIGHT = { wide: 38, beside: 52 };

/** Such as "preferences · shop". */
export function describePlace(uri: string, projects: ReadonlyMap<string, string>): string {
  const { kind, peer } = MEMORY_SERVER.parseMemoryUri(uri) ?? {};
  return [kind, peer && (projects.get(peer) ?? peer)].filter(Boolean).join(" · ");
}

interface RowProps {
  memory: Memory;
  recalls: number;
  place: string;
  isCurrent: boolean;
  now: number;
}

function Row({ memory, recalls, place, isCurrent, now }: RowProps): JSX.Element {
  const { uri, changedAt, returned, forgottenAt } = memory;
  return (
    <a class="item" href={memoryLink(uri)} data-memory-uri={uri} aria-current={isCurrent ? "page" : undefined}>
      <span class="row">
        <span class="grow clip" dir="auto">
          {titleOfMemory(memory)}
        </span>
        {returned && (
          <span class="tag warn">
            <Icon name="warn" /> came back
          </span>
        )}
        {!isOnServer(memory) && <span class="chip">{forgottenAt ? "forgotten" : "removed"}</span>}
      </span>
      <span class="row dim facts">
        <span class="grow clip">{place}</span>
        <span class="tag">{recalls > 0 ? `recalled ${number(recalls)}×` : "no recall seen"}</span>
        <span class="tag" title={dateTime(changedAt)}>
          {when(changedAt, now)}
        </span>
      </span>
    </a>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: [Value, string][];
  onPick: (value: Value) => void;
}

function Choice<Value extends string>({ label, value, options, onPick }: ChoiceProps<Value>): JSX.Element {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => onPick(options[currentTarget.selectedIndex]?.[0] ?? value)}
    >
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Empty({
  filter,
  memoriesStatus,
  onClear,
}: {
  filter: MemoryFilter;
  memoriesStatus: MemoriesStatus;
  onClear: () => void;
}): JSX.Element {
  if (filter.text || filter.peer)
    return (
      <p class="empty grow">
        No memory matches.
        <button type="button" onClick={onClear}>
          Clear the filter
        </button>
      </p>
    );
  const none = memoriesStatus.sync?.at
    ? "The server holds no memories yet. They are extracted after a session is flushed."
    : "";
  return <p class="empty grow">{filter.shows === "gone" ? "Nothing has been forgotten or removed." : none}</p>;
}

interface MemoryListProps {
  loaded: LoadedMemories | undefined;
  currentUri: string | undefined;
  projects: ReadonlyMap<string, string>;
  memoriesStatus: MemoriesStatus;
}

export function MemoryList({ loaded, currentUri, projects, memoriesStatus }: MemoryListProps): JSX.Element {
  const commands = useCommands();
  const search = useAction();
  const now = useNow();
  const list = useRef<ListHandle>(null);
  const [filter, setFilter] = useTabState("memory filter", MemoryFilterSchema, NO_MEMORY_FILTER);
  const [asked, setAsked] = useState<{ text: string; uris: string[] }>();
  const set = (patch: Partial<MemoryFilter>): void => setFilter({ ...filter, ...patch });
  const hits = asked?.text === filter.text && filter.shows === "held" ? asked.uris : undefined;
  const shown = useMemo(
    () => (loaded ? listMemories(loaded.memories, loaded.recalls, filter, hits) : []),
    [loaded, filter, hits],
  );
  const peers = useMemo(
    () => [...new Set(loaded?.memories.map(peerOfMemory))].filter((peer) => peer !== USER_MEMORIES).sort(),
    [loaded],
  );
  const lastUri = useLast(currentUri);
  useEffect(() => list.current?.reveal(shown.findIndex(({ uri }) => uri === lastUri)), [currentUri, loaded?.isWhole]);
  const width = currentUri ? "beside" : "wide";
  const canAsk = !!memoriesStatus.config.connection && filter.text.trim() !== "" && filter.shows === "held";

  async function ask(): Promise<void> {
    const { text } = filter;
    const uris = (await commands.searchMemory(text)).map(({ uri }) => uri);
    if (uris.some((uri) => !loaded?.memories.some((memory) => memory.uri === uri))) await commands.refreshMemories();
    setAsked({ text, uris });
  }

  return (
    <>
      <div class="bar toolbar">
        <Form action={search} work={async () => canAsk && ask()}>
          <div class="row">
            <input
              class="grow"
              type="search"
              aria-label="Filter memories"
              placeholder="Filter memories"
              spellcheck={false}
              value={filter.text}
              onInput={(event) => set({ text: event.currentTarget.value })}
            />
            <button
              type="submit"
              disabled={!canAsk}
              aria-busy={search.busy}
              title="Sends these words to the server's search, which goes by meaning"
            >
              Ask the memory server
            </button>
          </div>
        </Form>
        <Outcome action={search} />
        <div class="filters">
          <Choice
            label="Memories of"
            value={filter.peer}
            options={[
              ["", "All projects"],
              [USER_MEMORIES, "Your own"],
              ...peers.map((peer): [string, string] => [peer, projects.get(peer) ?? peer]),
            ]}
            onPick={(peer) => set({ peer })}
          />
          <Choice<MemoryFilter["sort"]>
            label="Sort memories"
            value={filter.sort}
            options={[
              ["date", "Newest"],
              ["recalls", "Most recalled"],
            ]}
            onPick={(sort) => set({ sort })}
          />
          <Choice<MemoryFilter["shows"]>
            label="Show memories"
            value={filter.shows}
            options={[
              ["held", "Current"],
              ["gone", "Forgotten"],
            ]}
            onPick={(shows) => set({ shows })}
          />
        </div>
        <span class="grow dim figure" role="status" data-memory-count={loaded?.isWhole ? shown.length : undefined}>
          {loaded?.isWhole && `${plural(shown.length, "memory", "memories")}${hits ? ", nearest first" : ""}`}
        </span>
      </div>
      {shown.length > 0 || !loaded?.isWhole ? (
        <VirtualList
          key={JSON.stringify([filter, hits, width])}
          label="List of memories"
          items={shown}
          rowHeight={ROW_HEIGHT[width]}
          keyOf={({ uri }) => uri}
          handle={list}
        >
          {(memory) => (
            <Row
              memory={memory}
              recalls={loaded?.recalls.get(memory.uri) ?? 0}
              place={describePlace(memory.uri, projects)}
              isCurrent={memory.uri === currentUri}
              now={now}
            />
          )}
        </VirtualList>
      ) : (
        <Empty filter={filter} memoriesStatus={memoriesStatus} onClear={() => set({ text: "", peer: "" })} />
      )}
    </>
  );
}
