import type { ComponentChildren, JSX } from "preact";

interface PageLinkProps {
  page: "sessions" | "options";
  hash?: string;
  children: ComponentChildren;
  class?: string;
  title?: string;
  "aria-label"?: string;
  "data-session-id"?: string;
}

/** Stays in the tab if it leads to the page that is open, and opens a new one otherwise, as the popup needs. */
export function PageLink({ page, hash = "", children, ...rest }: PageLinkProps): JSX.Element {
  const here = location.pathname === `/${page}.html`;
  return (
    <a {...rest} href={here && hash ? hash : `${page}.html${hash}`} target={here ? undefined : "_blank"}>
      {children}
    </a>
  );
}
