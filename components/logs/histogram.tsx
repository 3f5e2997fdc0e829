import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { dateTime, duration } from "../../lib/format/units";
import type { LogLine } from "../../lib/log/filter";
import { histogram } from "../../lib/log/histogram";

const BARS = 40;

export function Histogram({
  lines,
  onPick,
}: {
  lines: LogLine[];
  onPick: (range: string) => void;
}): JSX.Element | null {
  const buckets = useMemo(() => histogram(lines, BARS), [lines]);
  const [first] = buckets;
  if (!first) return null;
  const tallest = Math.max(...buckets.map((bucket) => bucket.rows));
  const height = (n: number): { height: string } => ({ height: n > 0 ? `max(2px, ${(100 * n) / tallest}%)` : "0" });
  return (
    <section class="histogram" aria-label="Rows over time">
      <div class="bars">
        {buckets.map(({ from, to, rows, problems }) => {
          const label = `${dateTime(from)}: ${plural(rows, "row")}, ${plural(problems, "error")}`;
          if (rows === 0) return <span key={from} />;
          return (
            <button key={from} type="button" aria-label={label} title={label} onClick={() => onPick(`${from}-${to}`)}>
              <span class="problems" style={height(problems)} />
              <span class="all" style={height(rows - problems)} />
            </button>
          );
        })}
      </div>
      <p class="row dim axis">
        <span>{dateTime(first.from)}</span>
        <span>{duration(first.to - first.from)} a bar, errors on top</span>
        <span>{dateTime(buckets.at(-1)?.to ?? first.to)}</span>
      </p>
    </section>
  );
}
