import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { filterFromParams, filterToParams, type LogFilter } from "../../lib/log/filter";
import type { Settings } from "../../lib/settings/settings";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { IconButton } from "../ui/buttons";
import { Form } from "../ui/fields";
import { Menu } from "../ui/menu";
import { Outcome } from "../ui/notice";
import { useSavedFilters } from "./use-log";

interface SavedFiltersProps {
  filter: LogFilter;
  onPick: (filter: LogFilter) => void;
}

function Choices({ filter, onPick }: SavedFiltersProps): JSX.Element | null {
  const commands = useCommands();
  const action = useAction();
  const saved = useSavedFilters();
  const [typed, setTyped] = useState("");
  if (!saved) return null;
  const [name, query] = [typed.trim(), filterToParams(filter)];
  const without = (gone: string): Settings["savedFilters"] => saved.filter((other) => other.name !== gone);

  async function save(): Promise<void> {
    if (!query) throw new Error("Set a filter first.");
    if (!name) throw new Error("Give it a name.");
    await commands.saveSettings({ savedFilters: [...without(name), { name, query }] });
    setTyped("");
  }

  return (
    <>
      {saved.length > 0 && (
        <ul class="plain" aria-label="Saved filters">
          {saved.map((one) => (
            <li key={one.name} class="row">
              <button
                type="button"
                class="grow"
                aria-pressed={one.query === query}
                onClick={() => onPick(filterFromParams(one.query))}
              >
                <span class="clip">{one.name}</span>
              </button>
              <IconButton
                icon="trash"
                label={`Delete the filter ${one.name}`}
                onClick={() => action.run(() => commands.saveSettings({ savedFilters: without(one.name) }))}
              />
            </li>
          ))}
        </ul>
      )}
      <Form action={action} work={save}>
        <div class="row">
          <input
            class="grow"
            type="text"
            aria-label="Filter name"
            placeholder="Name this filter"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <button type="submit">{without(name).length < saved.length ? "Replace filter" : "Save filter"}</button>
        </div>
        <Outcome action={action} />
      </Form>
    </>
  );
}

export const SavedFilters = (props: SavedFiltersProps): JSX.Element => (
  <div class="saved-filters">
    <Menu label="Saved">
      <Choices {...props} />
    </Menu>
  </div>
);
