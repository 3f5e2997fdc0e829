import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

const AT_FIRST = 200;

/** A scrolling list that reveals a long list in parts. */
export function Listing<T>({
  label,
  items,
  children,
}: {
  label: string;
  items: T[];
  children: (item: T) => ComponentChildren;
}): JSX.Element {
  const [limit, setLimit] = useState(AT_FIRST);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <ul class="plain listing break" aria-label={label} tabIndex={0}>
      {items.slice(0, limit).map((item, i) => (
        <li key={i}>{children(item)}</li>
      ))}
      {items.length > limit && (
        <li>
          <button type="button" onClick={() => setLimit(limit * 5)}>
            Show more of the {items.length}
          </button>
        </li>
      )}
    </ul>
  );
}
