import type { ComponentChild, JSX } from "preact";
import "./figures.css";

/** A row of headline figures, by their labels. */
export function Tiles({ figures }: { figures: Record<string, ComponentChild> }): JSX.Element {
  return (
    <dl class="tiles">
      {Object.entries(figures).map(([label, value]) => (
        <div key={label}>
          <dt class="dim">{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
