import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./icon";

/** A button that opens a few controls. Escape, or a click or a tab elsewhere, closes it. */
export function Menu({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  const [open, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!open) return;
    const listening = new AbortController();
    const leave = ({ target }: Event): void => setOpen(target instanceof Node && !!root.current?.contains(target));
    function onKey(event: KeyboardEvent): void {
      if (event.key !== "Escape") return;
      event.preventDefault();
      setOpen(false);
      root.current?.querySelector("button")?.focus();
    }
    for (const type of ["pointerdown", "focusin"]) addEventListener(type, leave, listening);
    addEventListener("keydown", onKey, listening);
    return () => listening.abort();
  }, [open]);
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
