import type { JSX } from "preact";
import { agentOf } from "../../lib/sources/registry";
import { pageLink } from "../../lib/view/routes";
import { IconButton } from "../ui/buttons";
import { Check } from "../ui/fields";
import { AGES, FilterSelect, type Options, projectOptions } from "../ui/filter-select";
import { Icon } from "../ui/icon";
import { ALL_SESSIONS, SESSION_STATES, type SessionFilter } from "./filter";
import type { SessionListing } from "./use-listing";

const distinct = (values: string[]): Options =>
  [...new Set(values)]
    .filter(Boolean)
    .sort()
    .map((value) => [value, value]);

interface ListToolbarProps {
  listing: SessionListing;
  filter: SessionFilter;
  onFilter: (filter: SessionFilter) => void;
  /** Whether the less used filters are shown. Hiding them clears them. */
  isFiltering: boolean;
  onFiltering: (isFiltering: boolean) => void;
  byProject: boolean;
  onByProject: (byProject: boolean) => void;
  isSelecting: boolean;
  onSelecting: (isSelecting: boolean) => void;
}

export function ListToolbar(props: ListToolbarProps): JSX.Element {
  const { listing, filter, onFilter, isFiltering, byProject, isSelecting } = props;
  const select = (
    key: "project" | "model" | "agent" | "state" | "since",
    label: string,
    none: string,
    options: Options,
  ): JSX.Element => (
    <FilterSelect
      label={label}
      none={none}
      options={options}
      value={filter[key]}
      onChange={(value) => onFilter({ ...filter, [key]: value })}
    />
  );
  function toggleFilters(): void {
    props.onFiltering(!isFiltering);
    onFilter({ ...ALL_SESSIONS, project: filter.project, title: filter.title });
  }
  return (
    <>
      <div class="toolbar">
        <input
          type="search"
          aria-label="Title"
          placeholder="Filter by title or branch"
          value={filter.title}
          onInput={(event) => onFilter({ ...filter, title: event.currentTarget.value })}
        />
        {select("project", "Project", "All projects", projectOptions(listing.projects))}
        <select
          aria-label="Order"
          value={byProject ? "project" : "recent"}
          onChange={(event) => props.onByProject(event.currentTarget.value === "project")}
        >
          <option value="recent">Recent</option>
          <option value="project">By project</option>
        </select>
        <span class="row tools">
          <IconButton icon="filter" label="Filter" pressed={isFiltering} onClick={toggleFilters} />
          <IconButton
            icon="select"
            label="Select"
            pressed={isSelecting}
            onClick={() => props.onSelecting(!isSelecting)}
          />
        </span>
        <a class="button import-link" href={pageLink("import")}>
          <Icon name="upload" /> Import
        </a>
      </div>
      {isFiltering && (
        <div class="filters">
          {select("since", "Date", "Any date", AGES)}
          {select("agent", "Agent", "Any agent", distinct(listing.sessions.map(({ format }) => agentOf(format))))}
          {select("model", "Model", "Any model", distinct(listing.sessions.flatMap(({ models }) => models)))}
          {select(
            "state",
            "State",
            "Any state",
            Object.keys(SESSION_STATES).map((state) => [state, state]),
          )}
          <Check checked={filter.errors} onChange={(errors) => onFilter({ ...filter, errors })}>
            With errors
          </Check>
          <Check checked={filter.starred} onChange={(starred) => onFilter({ ...filter, starred })}>
            Starred
          </Check>
        </div>
      )}
    </>
  );
}
