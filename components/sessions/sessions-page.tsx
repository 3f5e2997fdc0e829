import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Session } from "../../lib/transcript/records";
import { useApp } from "../../lib/view/app";
import { useKeys } from "../../lib/view/keys";
import { useAddressedFilter } from "../../lib/view/logs";
import { pageLink, type Route, replaceRoute, useRoute } from "../../lib/view/routes";
import { useSessionNames, useSessions } from "../../lib/view/sessions";
import { useOverview } from "../../lib/view/status";
import "../logs/logs.css";
import { SessionView } from "../transcript/session-view";
import { ErrorBoundary } from "../ui/error-boundary";
import { Form } from "../ui/fields";
import { Icon } from "../ui/icon";
import { PageLink } from "../ui/page-link";
import "../usage/usage.css";
import { lazy } from "../ui/lazy";
import { KeyList } from "./key-list";
import { SessionList } from "./session-list";
import "./sessions.css";

const Home = lazy(async () => (await import("./home")).Home);
const ImportView = lazy(async () => (await import("../data/import-view")).ImportView);
const LogView = lazy(async () => (await import("../logs/log-view")).LogView);
const MemoriesView = lazy(async () => (await import("../memories/memories-view")).MemoriesView);
const UsageView = lazy(async () => (await import("../usage/usage-view")).UsageView);
const SearchView = lazy(async () => (await import("./search-view")).SearchView);

function Sheet({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div class="sheet" tabIndex={0}>
      {children}
    </div>
  );
}

const Search = ({ text }: { text: string }): JSX.Element => (
  <SearchView text={text} connected={!!useOverview()?.config.connection} />
);

function Logs({ sessions }: { sessions: Session[] | undefined }): JSX.Element {
  return <LogView full state={useAddressedFilter()} names={useSessionNames(sessions)} />;
}

function Main({ route, sessions }: { route: Route; sessions: Session[] | undefined }): JSX.Element {
  switch (route.page) {
    case "session":
      return <SessionView key={route.sessionId} route={route} />;
    case "logs":
      return <Logs sessions={sessions} />;
    case "memories":
      return <MemoriesView uri={route.uri} sessions={sessions} />;
    case "search":
      return (
        <Sheet>
          <Search text={route.query} />
        </Sheet>
      );
    case "usage":
      return (
        <Sheet>
          <UsageView />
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
          <Home />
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
  const listWaits = useApp().opening.value && openedAt === "session";
  const sessions = useSessions({ wait: listWaits });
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
            <Form onSubmit={() => search(field.current?.value ?? "")}>
              <input
                ref={field}
                type="search"
                aria-label="Search all sessions"
                placeholder="Search all  ( / )"
                spellcheck={false}
                value={route.page === "search" ? route.query : ""}
                onInput={(event) => search(event.currentTarget.value)}
              />
            </Form>
          </div>
        </div>
        {sessions ? (
          <SessionList sessions={sessions} currentId={route.page === "session" ? route.sessionId : undefined} />
        ) : (
          <div class="grow" />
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
          <Main route={route} sessions={sessions} />
        </ErrorBoundary>
      </main>
      {showKeys && <KeyList onClose={() => setShowKeys(false)} />}
    </div>
  );
}
