import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { factsOf, type LogRow } from "../../lib/core/log";
import { clock } from "../../lib/format/units";
import { useNewestLogs } from "../../lib/view/logs";
import { Icon } from "../ui/icon";

const isError = (row: LogRow): boolean => row.level === "error" || row.level === "warn";

export function LogView(): JSX.Element {
  const [alignment, setAlignment] = useState(false);
  const [errors, setErrors] = useState(false);
  const [text, setText] = useState("");
  const rows = useNewestLogs()?.filter((row) => {
    const wanted =
      alignment || errors
        ? (alignment && factsOf(row.code).alignment) || (errors && isError(row))
        : row.level !== "debug";
    return wanted && `${row.code} ${row.message}`.toLowerCase().includes(text.toLowerCase());
  });
  return (
    <section class="stack" aria-label="Log" style={{ padding: "0 10px", overflow: "auto" }}>
      <div class="row">
        <button type="button" aria-pressed={alignment} onClick={() => setAlignment(!alignment)}>
          Alignment
        </button>
        <button type="button" aria-pressed={errors} onClick={() => setErrors(!errors)}>
          Errors
        </button>
        <input
          class="grow"
          type="search"
          aria-label="Filter logs"
          placeholder="Filter logs"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </div>
      {rows?.length === 0 && <p class="empty">No entries match.</p>}
      {rows?.map((row) => (
        <p key={row.id} data-log-code={row.code} data-level={row.level}>
          <span class="dim">{clock(row.time)}</span> <Icon name={row.level} /> {row.message}
        </p>
      ))}
    </section>
  );
}
