import type { JSX } from "preact";
import { clock, number } from "../../lib/format/units";
import { LEVELS, LOG_SOURCES } from "../../lib/log/codes";
import { boundsOf, type FilteredLog, type LogFilter, NO_FILTER } from "../../lib/log/filter";
import { fullName, type SessionNames } from "../../lib/transcript/session-names";
import { Check } from "../ui/fields";
import { Menu } from "../ui/menu";
import { nameOfSource } from "./source-names";

const RANGES = new Map([
  ["", "Time"],
  ["15m", "15 min"],
  ["1h", "1 hour"],
  ["1d", "1 day"],
  ["7d", "7 days"],
]);

interface ChoicesProps<W> {
  label: string;
  all: readonly W[];
  chosen: W[];
  usual: W[];
  onChange: (chosen: W[]) => void;
}

function Choices<W extends string>({ label, all, chosen, usual, onChange }: ChoicesProps<W>): JSX.Element {
  return (
    <Menu label={String(chosen) === String(usual) ? label : `${label} ${chosen.length}/${all.length}`}>
      {all.map((word) => (
        <Check
          key={word}
          checked={chosen.includes(word)}
          onChange={(on) => onChange(all.filter((other) => (other === word ? on : chosen.includes(other))))}
        >
          {nameOfSource(word)}
        </Check>
      ))}
    </Menu>
  );
}

interface LogControlsProps {
  filter: LogFilter;
  found?: FilteredLog;
  /** Sessions to choose from. */
  names: SessionNames;
  onChange: (patch: Partial<LogFilter>) => void;
}

const MAX_SESSIONS = 100;
const shortCount = (n = 0): string => (n > 9999 ? `${Math.floor(n / 1000)}k` : number(n));

export function LogControls({ filter, found, names, onChange }: LogControlsProps): JSX.Element {
  const { session, range } = filter;
  const sessions = new Map([...names].slice(0, MAX_SESSIONS).map(([id, name]) => [id, fullName(name)]));
  const chosen = names.get(session);
  if (session) sessions.set(session, chosen ? fullName(chosen) : session);
  const ranges = new Map(RANGES);
  const [from, to] = boundsOf(range, 0);
  if (!ranges.has(range)) ranges.set(range, Number.isFinite(to) ? `${clock(from)}–${clock(to)}` : range);
  const options = (items: Map<string, string>): JSX.Element[] =>
    [...items].map(([value, label]) => (
      <option key={value} value={value}>
        {label}
      </option>
    ));
  return (
    <div class="row wrap">
      <button
        type="button"
        aria-pressed={filter.alignment}
        aria-label="Alignment"
        title="Each session's way to memory"
        onClick={() => onChange({ alignment: !filter.alignment })}
      >
        Alignment
        <span class="count dim" data-count={shortCount(found?.alignment)} />
      </button>
      <button
        type="button"
        aria-pressed={filter.errors}
        aria-label="Errors"
        title="Errors and warnings. Press E for the next."
        onClick={() => onChange({ errors: !filter.errors })}
      >
        Errors
        <span class={found?.errors ? "count warn" : "count dim"} data-count={shortCount(found?.errors)} />
      </button>
      <Choices
        label="Level"
        all={LEVELS}
        chosen={filter.levels}
        usual={NO_FILTER.levels}
        onChange={(levels) => onChange({ levels })}
      />
      <Choices
        label="Source"
        all={LOG_SOURCES}
        chosen={filter.sources}
        usual={NO_FILTER.sources}
        onChange={(sources) => onChange({ sources })}
      />
      <select
        aria-label="Session"
        class={session ? "chosen" : undefined}
        value={session}
        onChange={(event) => onChange({ session: event.currentTarget.value })}
      >
        <option value="">Session</option>
        {options(sessions)}
      </select>
      <select
        aria-label="Time range"
        class={range ? "chosen" : undefined}
        value={range}
        onChange={(event) => onChange({ range: event.currentTarget.value })}
      >
        {options(ranges)}
      </select>
    </div>
  );
}
