import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { ago, dollars, number } from "../../lib/format/units";
import {
  ALL_SESSIONS,
  filterSessions,
  hasErrors,
  listRows,
  projectName,
  SESSION_STATES,
  type SessionFilter,
} from "../../lib/search/session-list";
import type { SessionId } from "../../lib/transcript/ids";
import { isStarred, type Session, titleOf } from "../../lib/transcript/records";
import { pauseOf } from "../../lib/transcript/run";
import { useNow } from "../../lib/view/live";
import { sessionLink } from "../../lib/view/routes";
import { ExportButton } from "../data/export-button";
import { SessionChips } from "../transcript/session-header";
import { Icon } from "../ui/icon";
import { type ListHandle, VirtualList } from "../ui/virtual-list";

const AGES: [string, string][] = [
  ["1d", "Past day"],
  ["7d", "Past week"],
  ["30d", "Past month"],
  ["365d", "Past year"],
];

function Filters({
  sessions,
  filter,
  onChange,
}: {
  sessions: Session[];
  filter: SessionFilter;
  onChange: (filter: SessionFilter) => void;
}): JSX.Element {
  const distinct = (values: string[]): [string, string][] =>
    [...new Set(values)]
      .filter(Boolean)
      .sort()
      .map((value) => [value, value]);
  const select = (
    key: "project" | "model" | "state" | "since",
    label: string,
    options: [string, string][],
  ): JSX.Element => (
    <select
      aria-label={label}
      value={filter[key]}
      onChange={(event) => onChange({ ...filter, [key]: event.currentTarget.value })}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
  return (
    <div class="filters">
      <input
        type="search"
        aria-label="Title"
        placeholder="Title"
        value={filter.title}
        onInput={(event) => onChange({ ...filter, title: event.currentTarget.value })}
      />
      {select("project", "Project", distinct(sessions.map((session) => session.directory)))}
      {select("since", "Date", AGES)}
      {select("model", "Model", distinct(sessions.flatMap((session) => session.models)))}
      {select(
        "state",
        "State",
        Object.keys(SESSION_STATES).map((state) => [state, state]),
      )}
    </div>
  );
}

function Item({
  session,
  depth,
  current,
  now,
}: {
  session: Session;
  depth: number;
  current: boolean;
  now: number;
}): JSX.Element {
  const { pending, committed, failed, cost } = session.counts;
  const pause = pauseOf(session);
  return (
    <a
      class="item"
      href={sessionLink(session.id)}
      data-session-id={session.id}
      aria-current={current ? "page" : undefined}
      title={session.lastError}
      style={{ paddingLeft: `${22 + 14 * Math.min(depth, 4)}px` }}
    >
      <span class="row">
        {session.parentId && (
          <span class="dim" role="img" aria-label="Subagent">
            ↳
          </span>
        )}
        <span class="grow clip">{titleOf(session)}</span>
        {isStarred(session) && (
          <span class="tag warn">
            <Icon name="star" filled />
            <span class="unseen">starred</span>
          </span>
        )}
      </span>
      <span class="row dim facts">
        {session.busyOn ? (
          <span class={pause ? "tag warn" : "tag ok"}>
            <Icon name={pause ? "pause" : "live"} />
            {pause ?? "running"}
          </span>
        ) : (
          <span class="tag">{ago(session.activeAt, now)}</span>
        )}
        {hasErrors(session) && (
          <span class="tag error">
            <Icon name="error" />
            {number(Math.max(1, failed))}
            <span class="unseen">failed</span>
          </span>
        )}
        <SessionChips session={session} />
        {pending > 0 && (
          <span class="tag warn">
            <Icon name="pending" />
            {number(pending)} pending
          </span>
        )}
        {pending === 0 && committed > 0 && (
          <span class="tag ok">
            <Icon name="ok" />
            committed
          </span>
        )}
        {cost > 0 && <span class="grow figure">{dollars(cost / 1e6)}</span>}
      </span>
    </a>
  );
}

export function SessionList({
  sessions,
  currentId,
}: {
  sessions: Session[];
  currentId: SessionId | undefined;
}): JSX.Element {
  const now = useNow();
  const [filter, setFilter] = useState(ALL_SESSIONS);
  const [filtering, setFiltering] = useState(false);
  const [collapsed, setCollapsed] = useState<ReadonlySet<string>>(new Set());
  const matching = useMemo(() => filterSessions(sessions, filter, now), [sessions, filter, now]);
  const rows = useMemo(() => listRows(matching, collapsed), [matching, collapsed]);
  const list = useRef<ListHandle>(null);
  const current = rows.findIndex((row) => row.kind === "session" && row.session.id === currentId);
  useEffect(() => list.current?.reveal(current), [currentId, current >= 0]);
  const toggle = (directory: string): void =>
    setCollapsed(
      new Set(
        collapsed.has(directory) ? [...collapsed].filter((other) => other !== directory) : [...collapsed, directory],
      ),
    );
  function toggleFilters(): void {
    setFiltering(!filtering);
    setFilter({ ...ALL_SESSIONS, errors: filter.errors });
  }
  return (
    <div class="session-list">
      <div class="stack bar">
        <div class="row">
          <span class="grow dim">
            {matching.length < sessions.length && `${number(matching.length)} of `}
            {number(sessions.length)} {sessions.length === 1 ? "session" : "sessions"}
          </span>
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
          {matching.length > 0 && (
            <ExportButton label="Export the listed sessions" ids={() => matching.map(({ id }) => id)} />
          )}
        </div>
        {filtering && <Filters sessions={sessions} filter={filter} onChange={setFilter} />}
      </div>
      {rows.length === 0 && (
        <p class="empty">
          {sessions.length > 0
            ? "No session matches these filters."
            : "No sessions yet. They appear here as you use OpenCode."}
        </p>
      )}
      <VirtualList
        label="Sessions by project"
        items={rows}
        rowHeight={42}
        handle={list}
        keyOf={(row) => (row.kind === "project" ? `/${row.directory}` : row.session.id)}
      >
        {(row) =>
          row.kind === "session" ? (
            <Item session={row.session} depth={row.depth} current={row.session.id === currentId} now={now} />
          ) : (
            <button
              type="button"
              class="project"
              aria-expanded={!row.collapsed}
              title={row.directory}
              onClick={() => toggle(row.directory)}
            >
              <Icon name={row.collapsed ? "right" : "down"} />
              <span class="grow clip">
                {projectName(row.directory)}
                {row.namesake && <span class="dim where">{row.directory}</span>}
              </span>
              <span class="dim">{number(row.sessions)}</span>
            </button>
          )
        }
      </VirtualList>
    </div>
  );
}
