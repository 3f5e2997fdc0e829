import type { JSX, RefObject } from "preact";
import { useApp } from "../../lib/view/app";
import { pageLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { lazy } from "../ui/lazy";
import { PageLink } from "../ui/page-link";
import "./frame.css";

const StatusLink = lazy(async () => (await import("../status/status-link")).StatusLink);

const PAGES = [
  ["home", "Home"],
  ["sessions", "Sessions"],
  ["memories", "Memories"],
  ["usage", "Usage"],
  ["logs", "Logs"],
] as const;

interface TopBarProps {
  current: string;
  /** The text of the search field. Without it, the field keeps what is typed. */
  query?: string;
  field?: RefObject<HTMLInputElement | null>;
  onTyped?: (text: string) => void;
  onSearch: (text: string) => void;
}

export function TopBar({ current, query, field, onTyped, onSearch }: TopBarProps): JSX.Element {
  const { opening } = useApp();
  const ifOn = (page: string): "page" | undefined => (page === current ? "page" : undefined);
  return (
    <header class="top-bar">
      <h1 class="row">
        <img src="/icon/48.png" width="20" height="20" alt="" />
        <span>Keptlog</span>
      </h1>
      <nav aria-label="Pages">
        {PAGES.map(([page, label]) => (
          <PageLink key={page} class="button quiet" page="sessions" hash={pageLink(page)} aria-current={ifOn(page)}>
            {label}
          </PageLink>
        ))}
      </nav>
      <search>
        <Icon name="search" />
        <input
          ref={field}
          type="search"
          aria-label="Search all sessions"
          placeholder="Search everything…"
          spellcheck={false}
          value={query}
          onInput={(event) => onTyped?.(event.currentTarget.value)}
          onKeyDown={({ key, isComposing, currentTarget }) =>
            key === "Enter" && !isComposing && onSearch(currentTarget.value)
          }
        />
        {current !== "logs" && <kbd>/</kbd>}
      </search>
      <div class="row status">{!opening.value && <StatusLink />}</div>
      <PageLink
        class="button quiet"
        page="options"
        title="Settings"
        aria-label="Settings"
        aria-current={ifOn("settings")}
      >
        <Icon name="settings" />
      </PageLink>
    </header>
  );
}
