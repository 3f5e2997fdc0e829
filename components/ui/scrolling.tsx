import type { ComponentChildren, JSX } from "preact";

export function Scrolling({ children, class: name }: { children: ComponentChildren; class?: string }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <pre class={name} tabIndex={0}>
      {children}
    </pre>
  );
}
