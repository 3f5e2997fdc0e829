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

/** Navigates in place if the link leads to the current page. Otherwise it opens a new tab, as the popup requires. */
export function PageLink({ page, hash = "", children, ...rest }: PageLinkProps): JSX.Element {
  const here = location.pathname === `/${page}.html`;
  return (
    <a {...rest} href={here && hash ? hash : `${page}.html${hash}`} target={here ? undefined : "_blank"}>
      {children}
    </a>
  );
}
