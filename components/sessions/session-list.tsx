import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import * as v from "valibot";
import { plural } from "../../lib/format/plural";
import { projectName } from "../../lib/format/project-name";
import { number, shortPath } from "../../lib/format/units";
import type { SessionId } from "../../lib/transcript/ids";
import { titleOf } from "../../lib/transcript/session";
import { useLast, useNow } from "../../lib/view/live";
import { pageLink } from "../../lib/view/routes";
import { usePreference, useTabState } from "../../lib/view/stored-state";
import { ExportButton } from "../data/export-button";
import { Icon } from "../ui/icon";
import { lazy } from "../ui/lazy";
import { PageLink } from "../ui/page-link";
import { type ListHandle, VirtualList } from "../ui/virtual-list";
import { ALL_SESSIONS, filterSessions, isFiltered, SessionFilterSchema } from "./filter";
import { isAutomatic, type ListRow, listRows, type SessionRow, withAncestors } from "./list-rows";
import { ListToolbar } from "./list-toolbar";
import { SessionItem } from "./session-item";
import { useAllIds, useListing } from "./use-listing";

const ListActions = lazy(async () => (await import("./list-actions")).ListActions);

const ROW_HEIGHT = { wide: 38, beside: 52 };

const ListStateSchema = v.object({
  filter: SessionFilterSchema,
  isFiltering: v.boolean(),
  showsOlder: v.boolean(),
  showsAutomatic: v.boolean(),
  collapsed: v.array(v.string()),
  unfolded: v.array(v.string()),
});
type ListState = v.InferOutput<typeof ListStateSchema>;

const AT_FIRST: ListState = {
  filter: ALL_SESSIONS,
  isFiltering: false,
  showsOlder: false,
  showsAutomatic: false,
  collapsed: [],
  unfolded: [],
};

const withOnly = <T,>(all: Iterable<T>, items: T[], wanted: boolean): T[] =>
  wanted ? [...new Set([...all, ...items])] : [...all].filter((item) => !items.includes(item));

const keyOf = (row: ListRow): string => (row.kind === "session" ? row.session.id : `project ${row.directory}`);

function ProjectRow({ row, onToggle }: { row: ListRow & { kind: "project" }; onToggle: () => void }): JSX.Element {
  return (
    <button type="button" class="heading" aria-expanded={!row.collapsed} title={row.directory} onClick={onToggle}>
      <Icon name={row.collapsed ? "right" : "down"} />
      <span class="clip">{projectName(row.directory)}</span>
      {row.hasSameName && <span class="clip dim">{shortPath(row.directory, 30)}</span>}
      <span class="dim">{number(row.sessions)}</span>
    </button>
  );
}

function SubagentToggle({ row, onToggle }: { row: SessionRow; onToggle: () => void }): JSX.Element {
  const label = `${plural(row.subagents, "subagent")} of ${titleOf(row.session)}`;
  return (
    <button
      type="button"
      class="quiet subagents"
      aria-expanded={row.isUnfolded}
      aria-label={label}
      title={plural(row.subagents, "subagent")}
      onClick={onToggle}
    >
      <Icon name={row.isUnfolded ? "down" : "right"} />
      {number(row.subagents)}
    </button>
  );
}

const NoSessions = (): JSX.Element => (
  <div class="empty grow">
    <h2>No sessions yet</h2>
    <p>They appear here as you use your agent.</p>
    <div class="row wrap">
      <PageLink class="button" page="options" hash="#engines">
        Connect an agent
      </PageLink>
      <a class="button" href={pageLink("import")}>
        Import older sessions
      </a>
    </div>
  </div>
);

export function SessionList({ currentId }: { currentId: SessionId | undefined }): JSX.Element | null {
  const now = useNow();
  const allIds = useAllIds();
  const [state, setState] = useTabState("session list", ListStateSchema, AT_FIRST);
  const [byProject, setByProject] = usePreference("sessions by project", v.boolean(), false);
  const change = (patch: Partial<ListState>): void => setState((before) => ({ ...before, ...patch }));
  const { filter, isFiltering, showsOlder, showsAutomatic, collapsed, unfolded } = state;
  /** Undefined unless the user is selecting. */
  const [selected, setSelected] = useState<ReadonlySet<SessionId>>();
  const lastPicked = useRef<SessionId>(undefined);
  const wantsAll = showsOlder || byProject || isFiltering || isFiltered(filter) || !!selected;
  const listing = useListing(currentId, wantsAll);
  const matching = useMemo(
    () => (listing ? filterSessions(listing.sessions, filter, now, listing.projectFolderOf) : []),
    [listing, filter, now],
  );
  const rows = useMemo(() => {
    const layout = { byProject, showsAutomatic, currentId, collapsed: new Set(collapsed), unfolded: new Set(unfolded) };
    return listing ? listRows(matching, listing.sessions, layout, listing.projectFolderOf) : [];
  }, [matching, byProject, showsAutomatic, currentId, collapsed, unfolded]);

  // Opening a subagent unfolds its parents.
  const current = listing?.sessions.find(({ id }) => id === currentId);
  useLayoutEffect(() => {
    if (!current?.parentId) return;
    const [, ...parents] = withAncestors(current, new Map(listing?.sessions.map((session) => [session.id, session])));
    change({
      unfolded: withOnly<string>(
        unfolded,
        parents.map(({ id }) => id),
        true,
      ),
    });
  }, [current?.id]);

  const list = useRef<ListHandle>(null);
  const indexOf = (id: SessionId | undefined): number => rows.findIndex((row) => keyOf(row) === id);
  // Back at the wide list, the session that was open is still in view.
  const revealed = indexOf(useLast(currentId));
  useEffect(() => list.current?.reveal(revealed), [currentId, revealed >= 0]);
  if (!listing) return null;
  if (listing.sessions.length === 0) return <NoSessions />;

  const showsProjects = !byProject && !filter.project;
  const automatic = matching.filter(isAutomatic);
  const listed = rows.flatMap((row) => (row.kind === "session" ? row.session : []));
  const count = rows.reduce(
    (sum, row) => sum + (row.kind === "project" ? row.sessions : Number(!byProject && row.depth === 0)),
    0,
  );

  /** With Shift, selects the range from the previously picked session. */
  function pick(id: SessionId, { shiftKey }: MouseEvent): void {
    const ends = [indexOf(id), indexOf(shiftKey ? lastPicked.current : id)].filter((at) => at >= 0);
    const ids = rows
      .slice(Math.min(...ends), Math.max(...ends) + 1)
      .flatMap((row) => (row.kind === "session" ? row.session.id : []));
    setSelected(new Set(withOnly(selected ?? [], ids, !selected?.has(id))));
    lastPicked.current = id;
  }
  const renderRow = (row: ListRow): JSX.Element =>
    row.kind === "project" ? (
      <ProjectRow
        row={row}
        onToggle={() => change({ collapsed: withOnly(collapsed, [row.directory], !row.collapsed) })}
      />
    ) : (
      <div
        class={row.subagents > 0 ? "session-row has-subagents" : "session-row"}
        style={{ "--depth": Math.min(row.depth, 4) }}
      >
        {selected && (
          <input
            type="checkbox"
            aria-label={`Select ${titleOf(row.session)}`}
            checked={selected.has(row.session.id)}
            onClick={(event) => pick(row.session.id, event)}
          />
        )}
        <SessionItem
          row={row}
          project={showsProjects ? listing.projectFolderOf(row.session) : undefined}
          config={listing.config}
          isCurrent={row.session.id === currentId}
          now={now}
        />
        {row.subagents > 0 && (
          <SubagentToggle
            row={row}
            onToggle={() => change({ unfolded: withOnly(unfolded, [row.session.id], !row.isUnfolded) })}
          />
        )}
      </div>
    );

  const width = currentId ? "beside" : "wide";
  return (
    <div class={`session-list ${width}${showsProjects ? "" : " without-projects"}`}>
      <div class="stack bar">
        <ListToolbar
          listing={listing}
          filter={filter}
          onFilter={(next) => change({ filter: next })}
          isFiltering={isFiltering}
          onFiltering={(next) => change({ isFiltering: next })}
          byProject={byProject}
          onByProject={setByProject}
          isSelecting={!!selected}
          onSelecting={(isSelecting) => setSelected(isSelecting ? new Set() : undefined)}
        />
        {selected && (
          <ListActions
            listed={listed}
            selected={selected}
            connected={!!listing.config.connection}
            onSelect={(ids) => setSelected(new Set(ids))}
          />
        )}
      </div>
      {rows.length === 0 && isFiltered(filter) && listing.isAll && (
        <p class="empty">
          No session matches these filters.
          <button type="button" onClick={() => change({ filter: ALL_SESSIONS })}>
            Clear the filters
          </button>
        </p>
      )}
      <VirtualList key={width} label="Sessions" items={rows} rowHeight={ROW_HEIGHT[width]} handle={list} keyOf={keyOf}>
        {renderRow}
      </VirtualList>
      <div class="row wrap list-footer">
        <span class="dim" data-listed>
          {!listing.isAll && "The latest "}
          {plural(count, "session")}
        </span>
        {!listing.isAll && (
          <button type="button" class="quiet" aria-busy={wantsAll} onClick={() => change({ showsOlder: true })}>
            {wantsAll ? "Reading the older…" : "Show older"}
          </button>
        )}
        {automatic.length > 0 && (
          <button
            type="button"
            class="quiet"
            title="Sessions that a program started, such as warm-up runs, and those with no prompt"
            onClick={() => change({ showsAutomatic: !showsAutomatic })}
          >
            {showsAutomatic ? "Hide" : "Show"} {number(automatic.length)} automatic
          </button>
        )}
        <span class="grow" />
        {count > 0 && (
          <ExportButton
            label="Export the listed sessions"
            ids={() => (isFiltered(filter) ? matching.map(({ id }) => id) : allIds())}
          />
        )}
      </div>
    </div>
  );
}
