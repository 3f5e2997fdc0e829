import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useApp } from "../../lib/view/app";
import { useKeys } from "../../lib/view/keys";
import { pageLink, type Route, replaceRoute, useRoute } from "../../lib/view/routes";
import "../logs/logs.css";
import { SessionView } from "../transcript/session-view";
import { ErrorBoundary } from "../ui/error-boundary";
import { Icon } from "../ui/icon";
import { PageLink } from "../ui/page-link";
import "../usage/usage.css";
import { lazy } from "../ui/lazy";
import { SessionList } from "./session-list";
import "./sessions.css";
import "../search/search.css";
import "../home/home.css";

const Home = lazy(async () => (await import("../home/home")).Home);
const ImportView = lazy(async () => (await import("../data/import-view")).ImportView);
const KeyList = lazy(async () => (await import("./key-list")).KeyList);
const LogsPage = lazy(async () => (await import("../logs/logs-page")).LogsPage);
const MemoriesView = lazy(async () => (await import("../memories/memories-view")).MemoriesView);
const UsageView = lazy(async () => (await import("../usage/usage-view")).UsageView);
const SearchView = lazy(async () => (await import("../search/search-view")).SearchView);

function Sheet({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div class="sheet" tabIndex={0}>
      {children}
    </div>
  );
}

function Main({ route }: { route: Route }): JSX.Element {
  switch (route.page) {
    case "session":
      return <SessionView key={route.sessionId} route={route} />;
    case "logs":
      return <LogsPage />;
    case "memories":
      return <MemoriesView uri={route.uri} />;
    case "search":
      return (
        <Sheet>
          <SearchView route={route} />
        </Sheet>
      );
    case "usage":
      return (
        <Sheet>
          <UsageView query={route.query} />
        </Sheet>
      );
    case "import":
      return (
        <Sheet>
          <ImportView />
        </Sheet>
      );
    case "home":
      return (
        <Sheet>
          <Home day={route.query} />
        </Sheet>
      );
    default:
      return (
        <p class="empty">
          There is no such page. <a href="#/">Go to the sessions</a>
        </p>
      );
  }
}

export function SessionsPage(): JSX.Element {
  const route = useRoute();
  const [openedAt] = useState(route.page);
  const listWaits = useApp().opening.value && (openedAt === "session" || openedAt === "search");
  const field = useRef<HTMLInputElement>(null);
  const [showKeys, setShowKeys] = useState(false);
  useKeys({ "?": () => setShowKeys(true), ...(route.page !== "logs" && { "/": () => field.current?.focus() }) });
  useEffect(() => {
    if (route.page !== "session") document.title = "Keptlog";
  }, [route.page]);
  const search = (text: string): void => replaceRoute(pageLink("search", text), route.page !== "search");
  const link = (page: "memories" | "logs" | "usage" | "import", label: string): JSX.Element => (
    <a class="button quiet" href={pageLink(page)} aria-current={route.page === page ? "page" : undefined}>
      {label}
    </a>
  );
  return (
    <div class={route.page === "home" ? "tab-page home" : listWaits ? "tab-page opening" : "tab-page"}>
      <nav aria-label="Sessions">
        <div class="row pad top">
          <a class="row brand" href="#/">
            <img src="/icon/48.png" width="20" height="20" alt="" />
            <h1>Keptlog</h1>
          </a>
          <a class="button quiet back" href="#/">
            <Icon name="list" /> Sessions
          </a>
          <div class="grow">
            <form
              class="stack"
              onSubmit={(event) => {
                event.preventDefault();
                search(field.current?.value ?? "");
              }}
            >
              <input
                ref={field}
                type="search"
                aria-label="Search all sessions"
                placeholder="Search all  ( / )"
                spellcheck={false}
                value={route.page === "search" ? route.query : ""}
                onInput={(event) => search(event.currentTarget.value)}
              />
            </form>
          </div>
        </div>
        {listWaits ? (
          <div class="grow" />
        ) : (
          <SessionList currentId={route.page === "session" ? route.sessionId : undefined} />
        )}
        <div class="row pages">
          {link("memories", "Memories")}
          {link("logs", "Logs")}
          {link("usage", "Usage")}
          {link("import", "Import")}
          <span class="grow" />
          <button type="button" class="quiet" onClick={() => setShowKeys(true)}>
            Keys
          </button>
          <PageLink class="button quiet" page="options" title="Settings" aria-label="Settings">
            <Icon name="settings" />
          </PageLink>
        </div>
      </nav>
      <main>
        <ErrorBoundary key={route.page}>
          <Main route={route} />
        </ErrorBoundary>
      </main>
      {showKeys && <KeyList onClose={() => setShowKeys(false)} />}
    </div>
  );
}
