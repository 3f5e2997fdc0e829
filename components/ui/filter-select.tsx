// The menus that narrow a list of sessions or of search results.

import type { JSX } from "preact";
import { projectName } from "../../lib/format/project-name";

export type Options = [value: string, text: string][];

export const AGES: Options = [
  ["1d", "Past day"],
  ["7d", "Past week"],
  ["30d", "Past month"],
  ["365d", "Past year"],
];

/** Projects with the same name are told apart by their folders. */
export function projectOptions(folders: string[]): Options {
  const names = folders.map(projectName);
  return folders
    .filter(Boolean)
    .map((folder): Options[number] => {
      const name = projectName(folder);
      return [folder, names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${folder})`];
    })
    .sort(([, a], [, b]) => a.localeCompare(b));
}

interface FilterSelectProps {
  label: string;
  /** The text of the first option, whose value is empty. */
  none: string;
  options: Options;
  /** It is shown even if it is not among the options. */
  value: string;
  onChange: (value: string) => void;
}

export function FilterSelect({ label, none, options, value, onChange }: FilterSelectProps): JSX.Element {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      <option value="">{none}</option>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
      {value && !options.some(([option]) => option === value) && <option>{value}</option>}
    </select>
  );
}
