import type { AnchorHTMLAttributes, ComponentChildren, JSX } from "preact";
import { runningFileJobs } from "../../lib/view/file-jobs";

interface PageLinkProps extends Pick<AnchorHTMLAttributes, "class" | "title" | "aria-label" | "aria-current"> {
  page: "sessions" | "options";
  hash?: string;
  children: ComponentChildren;
  "data-session-id"?: string;
  "data-tone"?: string;
}

const isOn = (page: string): boolean => location.pathname === `/${page}.html`;

/** A link to another page opens a new tab from the popup, and whenever leaving this page would cancel its work. */
export function PageLink({ page, hash = "", children, ...rest }: PageLinkProps): JSX.Element {
  const opensTab = !isOn(page) && (isOn("popup") || runningFileJobs.value > 0);
  return (
    <a {...rest} href={isOn(page) && hash ? hash : `${page}.html${hash}`} target={opensTab ? "_blank" : undefined}>
      {children}
    </a>
  );
}
