import type { ComponentChildren, JSX } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { Icon } from "./icon";

/** A button that opens a few controls in a popover. Escape, or a click or a tab elsewhere, closes it. */
export function Menu({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  const id = useId();
  const popover = useRef<HTMLDivElement>(null);
  /** Where the button was when the menu opened. Not every supported browser has CSS anchor positioning. */
  const [anchor, setAnchor] = useState<DOMRect>();

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Escape" || !anchor) return;
    // Left to the browser, Escape would close the whole toolbar popup.
    event.preventDefault();
    popover.current?.hidePopover();
  }

  function onFocusOut({ currentTarget, relatedTarget }: FocusEvent & { currentTarget: Element }): void {
    if (relatedTarget instanceof Node && !currentTarget.contains(relatedTarget)) popover.current?.hidePopover();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears events from the controls inside it
    <div class="menu" onKeyDown={onKeyDown} onFocusOut={onFocusOut}>
      <button type="button" popovertarget={id} aria-expanded={!!anchor}>
        {label}
        <Icon name="down" />
      </button>
      <div
        id={id}
        ref={popover}
        popover="auto"
        onBeforeToggle={({ newState, currentTarget }) =>
          setAnchor(newState === "open" ? currentTarget.parentElement?.getBoundingClientRect() : undefined)
        }
        style={
          anchor && { "--top": `${anchor.bottom}px`, "--left": `${anchor.left}px`, "--right": `${anchor.right}px` }
        }
      >
        {anchor && <div class="stack">{children}</div>}
      </div>
    </div>
  );
}
