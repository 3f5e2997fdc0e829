import type { ComponentChildren, JSX, RefObject } from "preact";
import { useImperativeHandle, useLayoutEffect, useRef, useState } from "preact/hooks";

export interface ListHandle {
  /** Scrolls a row into view. With `focus`, its first control takes the focus. */
  reveal(index: number, focus?: boolean): void;
}

interface VirtualListProps<T> {
  label: string;
  items: readonly T[];
  rowHeight: number;
  keyOf: (item: T) => string | number;
  children: (item: T, index: number) => ComponentChildren;
  /** The one row that may be taller than the rest. */
  openIndex?: number;
  onScrolled?: (awayFromTop: boolean) => void;
  handle?: RefObject<ListHandle | null>;
}

const OVERSCAN = 8;

/** Renders only the rows in view. The arrow keys, Home and End reach all of them. */
export function VirtualList<T>({
  label,
  items,
  rowHeight,
  keyOf,
  children,
  openIndex = -1,
  onScrolled,
  handle,
}: VirtualListProps<T>): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const [openExtra, setOpenExtra] = useState(0);
  const [wanted, setWanted] = useState<{ index: number; focus: boolean }>();
  const extra = openIndex < 0 ? 0 : openExtra;
  const offsetOf = (index: number): number => index * rowHeight + (index > openIndex ? extra : 0);
  const indexAt = (offset: number): number =>
    Math.floor((offset > offsetOf(openIndex) ? Math.max(offsetOf(openIndex), offset - extra) : offset) / rowHeight);
  const first = Math.max(0, Math.min(indexAt(top), items.length - 1) - OVERSCAN);
  const end = Math.min(items.length, indexAt(top + innerHeight) + OVERSCAN);
  const row = (index: number): HTMLElement | null | undefined =>
    scroller.current?.querySelector(`[aria-posinset="${index + 1}"]`);

  function reveal(index: number, focus = false): void {
    if (index < 0 || index >= items.length || !scroller.current) return;
    if (!row(index)) scroller.current.scrollTop = offsetOf(index) - scroller.current.clientHeight / 3;
    setTop(scroller.current.scrollTop);
    setWanted({ index, focus });
  }
  useImperativeHandle(handle ?? null, () => ({ reveal }));

  useLayoutEffect(() => {
    const height = row(openIndex)?.offsetHeight;
    if (height) setOpenExtra(height - rowHeight);
    const target = wanted && row(wanted.index);
    if (!target) return;
    target.scrollIntoView({ block: "nearest" });
    if (wanted.focus) target.querySelector<HTMLElement>("a, button, input")?.focus({ preventScroll: true });
    setWanted(undefined);
  });

  function onKeyDown(event: KeyboardEvent): void {
    const from =
      event.target instanceof Element
        ? Number(event.target.closest("[aria-posinset]")?.getAttribute("aria-posinset")) - 1
        : 0;
    const to = new Map([
      ["ArrowDown", from + 1],
      ["ArrowUp", from - 1],
      ["Home", 0],
      ["End", items.length - 1],
    ]).get(event.key);
    if (to === undefined) return;
    event.preventDefault();
    reveal(to, true);
  }

  function onScroll(): void {
    const offset = scroller.current?.scrollTop ?? 0;
    setTop(offset);
    onScrolled?.(offset > 0);
  }

  return (
    <div class="virtual" ref={scroller} onScroll={onScroll}>
      <ol
        class="plain"
        aria-label={label}
        onKeyDown={onKeyDown}
        style={{ height: `${offsetOf(items.length)}px`, paddingTop: `${offsetOf(first)}px` }}
      >
        {items.slice(first, end).map((item, i) => (
          <li
            key={keyOf(item)}
            aria-posinset={first + i + 1}
            aria-setsize={items.length}
            style={{ height: first + i === openIndex ? undefined : `${rowHeight}px` }}
          >
            {children(item, first + i)}
          </li>
        ))}
      </ol>
    </div>
  );
}
