import type { JSX } from "preact";
import "./figures.css";

export interface Bar {
  /** Shown below the bar, if there is room. */
  label: string;
  value: number;
  /** What the bar stands for and its value, in words. */
  description: string;
  href?: string;
}

const MAX_LABELS = 8;

/** The smallest round number that is at least `value`, and whose half is round too. */
function axisEnd(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 4, 6, 8].find((steps) => steps * unit >= value) ?? 10);
}

interface BarChartProps {
  title: string;
  bars: Bar[];
  format: (value: number) => string;
  /** The axis reaches at least this far. */
  least: number;
}

export function BarChart({ title, bars, format, least }: BarChartProps): JSX.Element {
  const end = axisEnd(Math.max(least, ...bars.map(({ value }) => value)));
  const labelEvery = Math.ceil(bars.length / MAX_LABELS);
  return (
    <div class="bar-chart">
      <div class="scale dim" aria-hidden="true">
        {[end, end / 2, 0].map((value) => (
          <span key={value}>{value === 0 ? 0 : format(value)}</span>
        ))}
      </div>
      <ol class="plain" aria-label={title}>
        {bars.map(({ label, value, description, href }, i) => {
          const Column = href && value > 0 ? "a" : "span";
          return (
            <li key={description}>
              <Column class="column" href={Column === "a" ? href : undefined}>
                {value > 0 && <span class="value" style={{ height: `${(100 * value) / end}%` }} />}
                <span class={i < bars.length / 2 ? "tip" : "tip before"}>{description}</span>
              </Column>
              {i % labelEvery === 0 && (
                <span class="label dim" aria-hidden="true">
                  {label}
                </span>
              )}
            </li>
          );
        })}
      </ol>
    </div>
  );
}
