import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useCallback, useImperativeHandle, useLayoutEffect, useRef, useState } from "preact/hooks";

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

type ListVirtualizer = Virtualizer<HTMLDivElement, HTMLLIElement>;
type ListOptions = Pick<ListVirtualizer["options"], "count" | "getScrollElement" | "estimateSize" | "getItemKey">;

/** Connects @tanstack/virtual-core to Preact, as its own adapters do for other frameworks. */
function useVirtualizer(own: ListOptions): ListVirtualizer {
  const [, setRenders] = useState(0);
  const options = {
    ...own,
    overscan: OVERSCAN,
    initialRect: { width: innerWidth, height: innerHeight },
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    onChange: () => setRenders((count) => count + 1),
  };
  const [virtualizer] = useState<ListVirtualizer>(() => new Virtualizer(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}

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
  const [wanted, setWanted] = useState<{ index: number; focus: boolean }>();
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    // Only the open row is measured. Its own key keeps that height from staying behind when it closes.
    getItemKey: useCallback((index: number) => (index === openIndex ? "open" : index), [openIndex]),
  });
  const rows = virtualizer.getVirtualItems();
  const row = (index: number): HTMLElement | null | undefined =>
    scroller.current?.querySelector(`[data-index="${index}"]`);

  function reveal(index: number, focus = false): void {
    if (index < 0 || index >= items.length) return;
    if (!row(index)) virtualizer.scrollToIndex(index, { align: "center" });
    setWanted({ index, focus });
  }
  useImperativeHandle(handle ?? null, () => ({ reveal }));

  useLayoutEffect(() => {
    const target = wanted && row(wanted.index);
    if (!target) return;
    target.scrollIntoView({ block: "nearest" });
    if (wanted.focus) target.querySelector<HTMLElement>("a, button, input")?.focus({ preventScroll: true });
    setWanted(undefined);
  });

  function onKeyDown(event: KeyboardEvent): void {
    const focused = event.target instanceof Element && event.target.closest("[data-index]");
    const from = focused ? Number(focused.getAttribute("data-index")) : 0;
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

  return (
    <div class="virtual" ref={scroller} onScroll={({ currentTarget }) => onScrolled?.(currentTarget.scrollTop > 0)}>
      <ol
        class="plain"
        aria-label={label}
        onKeyDown={onKeyDown}
        style={{ height: `${virtualizer.getTotalSize()}px`, paddingTop: `${rows[0]?.start ?? 0}px` }}
      >
        {rows.map(({ index }) => {
          const item = items[index];
          return (
            item !== undefined && (
              <li
                key={keyOf(item)}
                ref={index === openIndex ? virtualizer.measureElement : undefined}
                data-index={index}
                aria-posinset={index + 1}
                aria-setsize={items.length}
                style={{ height: index === openIndex ? undefined : `${rowHeight}px` }}
              >
                {children(item, index)}
              </li>
            )
          );
        })}
      </ol>
    </div>
  );
}
