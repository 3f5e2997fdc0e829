import type { ComponentChildren, JSX } from "preact";

/** A page's scrolling area. */
export function Sheet({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div class="sheet" tabIndex={0}>
      {children}
    </div>
  );
}
