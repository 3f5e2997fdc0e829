import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { useWindowEvents } from "../../lib/view/window-events";
import { Icon } from "./icon";

/** A button that opens a few controls. Escape, or a click or a tab elsewhere, closes it. */
export function Menu({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  const [open, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  useWindowEvents(open ? ["pointerdown", "focusin"] : [], ({ target }) => {
    if (!(target instanceof Node && root.current?.contains(target))) setOpen(false);
  });
  useWindowEvents(open ? ["keydown"] : [], (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    setOpen(false);
    root.current?.querySelector("button")?.focus();
  });
  return (
    <div class="menu" ref={root}>
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        {label}
        <Icon name="down" />
      </button>
      {open && <div class="stack">{children}</div>}
    </div>
  );
}
