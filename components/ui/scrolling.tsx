import type { ComponentChildren, JSX } from "preact";

/** Preformatted text that may scroll, and so must be reachable by keyboard. */
export function Scrolling({ children, class: name }: { children: ComponentChildren; class?: string }): JSX.Element {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  return <pre class={name} tabIndex={0}>{children}</pre>;
}
