import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { number, shortPath } from "../../lib/format/units";
import type { SessionId } from "../../lib/transcript/ids";
import { titleOf } from "../../lib/transcript/session";
import { useNow } from "../../lib/view/live";
import { ExportButton } from "../data/export-button";
import { Icon } from "../ui/icon";
import { lazy } from "../ui/lazy";
import { type ListHandle, VirtualList } from "../ui/virtual-list";
import { ALL_SESSIONS, filterSessions, isFiltered, type ListRow, listRows, projectName } from "./list-rows";
import { SessionItem } from "./session-item";
import { useAllIds, useListing } from "./use-listing";

const Filters = lazy(async () => (await import("./list-filters")).Filters);
const ListActions = lazy(async () => (await import("./list-actions")).ListActions);

const NONE: ReadonlySet<never> = new Set();

const withOnly = <T,>(set: ReadonlySet<T>, items: T[], wanted: boolean): Set<T> =>
  new Set(wanted ? [...set, ...items] : [...set].filter((item) => !items.includes(item)));

const keyOf = (row: ListRow): string => (row.kind === "session" ? row.session.id : `${row.kind} ${row.directory}`);

function ProjectRow({ row, onToggle }: { row: ListRow & { kind: "project" }; onToggle: () => void }): JSX.Element {
  return (
    <button type="button" class="project" aria-expanded={!row.collapsed} title={row.directory} onClick={onToggle}>
      <Icon name={row.collapsed ? "right" : "down"} />
      <span class="grow clip">
        {projectName(row.directory)}
        {row.hasSameName && <span class="dim where">{shortPath(row.directory, 30)}</span>}
      </span>
      <span class="dim">{number(row.sessions)}</span>
    </button>
  );
}

export function SessionList({ currentId }: { currentId: SessionId | undefined }): JSX.Element {
  const now = useNow();
  const allIds = useAllIds();
  const [filter, setFilter] = useState(ALL_SESSIONS);
  const [filtering, setFiltering] = useState(false);
  const [collapsed, setCollapsed] = useState<ReadonlySet<string>>(NONE);
  const [unfolded, setUnfolded] = useState<ReadonlySet<string>>(NONE);
  const [withPrograms, setWithPrograms] = useState<ReadonlySet<string>>(NONE);
  /** Undefined unless the user is selecting. */
  const [selected, setSelected] = useState<ReadonlySet<SessionId>>();
  const lastPicked = useRef<SessionId>(undefined);
  const listing = useListing(currentId, filtering || selected || isFiltered(filter) ? "all" : unfolded);
  const matching = useMemo(
    () => (listing ? filterSessions(listing.sessions, filter, now, listing.projectFolderOf) : []),
    [listing, filter, now],
  );
  const rows = useMemo(
    () =>
      listing
        ? listRows(
            matching,
            { collapsed, withPrograms: filter.title ? "all" : withPrograms },
            listing.projectFolderOf,
            isFiltered(filter) ? undefined : listing.sizes,
          )
        : [],
    [matching, collapsed, withPrograms],
  );
  const list = useRef<ListHandle>(null);
  const indexOf = (id: SessionId | undefined): number =>
    rows.findIndex((row) => row.kind === "session" && row.session.id === id);
  const current = indexOf(currentId);
  useEffect(() => list.current?.reveal(current), [currentId, current >= 0]);
  if (!listing) return <div class="grow" />;
  const listed = rows.reduce((sum, row) => sum + (row.kind === "project" ? row.sessions : 0), 0);
  const total = isFiltered(filter) ? listing.sessions.length : listed;

  function toggleFilters(): void {
    setFiltering(!filtering);
    setFilter({ ...ALL_SESSIONS, errors: filter.errors });
  }
  /** With Shift, selects the range from the previously picked session. */
  function pick(id: SessionId, { shiftKey }: MouseEvent): void {
    const ends = [indexOf(id), indexOf(shiftKey ? lastPicked.current : id)].filter((at) => at >= 0);
    const ids = rows
      .slice(Math.min(...ends), Math.max(...ends) + 1)
      .flatMap((row) => (row.kind === "session" ? row.session.id : []));
    setSelected(withOnly(selected ?? NONE, ids, !selected?.has(id)));
    lastPicked.current = id;
  }
  function renderRow(row: ListRow): JSX.Element {
    if (row.kind === "project")
      return (
        <ProjectRow row={row} onToggle={() => setCollapsed(withOnly(collapsed, [row.directory], !row.collapsed))} />
      );
    if (row.kind === "programs")
      return (
        <button
          type="button"
          class="quiet older"
          aria-expanded={row.shown}
          onClick={() => setWithPrograms(withOnly(withPrograms, [row.directory], !row.shown))}
        >
          {row.shown ? "Hide" : "Show"} {plural(row.sessions, "session")} started by programs
        </button>
      );
    if (row.kind === "older")
      return (
        <button
          type="button"
          class="quiet older"
          onClick={() => setUnfolded(withOnly(unfolded, [row.directory], true))}
        >
          Show {plural(row.sessions, "older session")}
        </button>
      );
    const { id } = row.session;
    return (
      <>
        {selected && (
          <input
            type="checkbox"
            aria-label={`Select ${titleOf(row.session)}`}
            checked={selected.has(id)}
            onClick={(event) => pick(id, event)}
          />
        )}
        <SessionItem row={row} current={id === currentId} now={now} />
      </>
    );
  }

  return (
    <div class={selected ? "session-list selecting" : "session-list"}>
      <div class="stack bar">
        <div class="row">
          <span class="grow dim" data-listed>
            {listed < total && `${number(listed)} of `}
            {plural(total, "session")}
          </span>
          {listed > 0 && (
            <ExportButton
              label="Export the listed sessions"
              ids={() => (isFiltered(filter) ? matching.map(({ id }) => id) : allIds())}
            />
          )}
        </div>
        <div class="row wrap">
          <button
            type="button"
            aria-pressed={filter.errors}
            onClick={() => setFilter({ ...filter, errors: !filter.errors })}
          >
            With errors
          </button>
          <button type="button" aria-pressed={filtering} onClick={toggleFilters}>
            Filter
          </button>
          <button type="button" aria-pressed={!!selected} onClick={() => setSelected(selected ? undefined : NONE)}>
            Select
          </button>
        </div>
        {filtering && <Filters listing={listing} filter={filter} onChange={setFilter} />}
        {selected && (
          <ListActions
            listed={matching}
            selected={selected}
            connected={listing.connected}
            onSelect={(ids) => setSelected(new Set(ids))}
          />
        )}
      </div>
      {rows.length === 0 && (
        <p class="empty">
          {total > 0 ? "No session matches these filters." : "No sessions yet. They appear here as you use your agent."}
        </p>
      )}
      <VirtualList label="Sessions by project" items={rows} rowHeight={42} handle={list} keyOf={keyOf}>
        {renderRow}
      </VirtualList>
    </div>
  );
}
