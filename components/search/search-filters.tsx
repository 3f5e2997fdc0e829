// Menus for the commonest filter keys. They read and rewrite the query, so a menu and a typed key always agree.

import type { JSX } from "preact";
import { quotable } from "../../lib/query/project-key";
import { tokensIn, withoutKey } from "../../lib/query/syntax";
import { AGENT_NAMES, agentKeyValue } from "../../lib/search/query";
import { useLive } from "../../lib/view/live";
import { readProjects } from "../../lib/view/projects";
import { pageLink, replaceRoute } from "../../lib/view/routes";
import { AGES, FilterSelect, type Options, projectOptions } from "../ui/filter-select";

const AGENTS: Options = AGENT_NAMES.map((name) => [agentKeyValue(name), name]);

export function SearchFilters({ text }: { text: string }): JSX.Element {
  const folders = useLive(readProjects)?.folders ?? [];
  const projects: Options = projectOptions(folders).map(([folder, name]) => [`=${quotable(folder)}`, name]);
  function select(key: string, label: string, none: string, options: Options): JSX.Element {
    const tokens = tokensIn(text).filter((token) => token.key?.toLowerCase() === key && !token.negated);
    function choose(value: string): void {
      const written = value && `${key}:${key === "project" ? `"${value}"` : value}`;
      replaceRoute(pageLink("search", `${withoutKey(text, key)} ${written}`.trim()), true);
    }
    const value = tokens.flatMap(({ items }) => items.map((item) => item.text)).join();
    return <FilterSelect label={label} none={none} options={options} value={value} onChange={choose} />;
  }
  return (
    <div class="row wrap search-filters">
      {select("project", "Project", "All projects", projects)}
      {select("agent", "Agent", "Any agent", AGENTS)}
      {select("since", "Date", "Any date", AGES)}
    </div>
  );
}
