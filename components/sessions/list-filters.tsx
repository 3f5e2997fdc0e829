import type { JSX } from "preact";
import { agentOf } from "../../lib/sources/registry";
import { Check } from "../ui/fields";
import { SESSION_STATES, type SessionFilter } from "./list-rows";
import type { SessionListing } from "./use-listing";

const AGES: [string, string][] = [
  ["1d", "Past day"],
  ["7d", "Past week"],
  ["30d", "Past month"],
  ["365d", "Past year"],
];

export function Filters({
  listing: { sessions, projectFolderOf, sizes },
  filter,
  onChange,
}: {
  listing: SessionListing;
  filter: SessionFilter;
  onChange: (filter: SessionFilter) => void;
}): JSX.Element {
  const distinct = (values: string[]): [string, string][] =>
    [...new Set(values)]
      .filter(Boolean)
      .sort()
      .map((value) => [value, value]);
  const select = (
    key: "project" | "model" | "agent" | "state" | "since",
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
      {select("project", "Project", distinct([...sessions.map(projectFolderOf), ...sizes.keys()]))}
      {select("since", "Date", AGES)}
      {select("agent", "Agent", distinct(sessions.map((session) => agentOf(session.format))))}
      {select("model", "Model", distinct(sessions.flatMap((session) => session.models)))}
      {select(
        "state",
        "State",
        Object.keys(SESSION_STATES).map((state) => [state, state]),
      )}
      <Check checked={filter.starred} onChange={(starred) => onChange({ ...filter, starred })}>
        Starred
      </Check>
    </div>
  );
}
