// The tab that shows everything but the settings: the top bar, and the page that the address names.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useApp } from "../../lib/view/app";
import { useKeys } from "../../lib/view/keys";
import { pageLink, type Route, replaceRoute, useRoute } from "../../lib/view/routes";
import { SessionsView } from "../sessions/sessions-view";
import { ErrorBoundary } from "../ui/error-boundary";
import { lazy } from "../ui/lazy";
import { Sheet } from "./sheet";
import { TopBar } from "./top-bar";

const FileHistoryView = lazy(async () => (await import("../file-history/file-history-view")).FileHistoryView);
const Home = lazy(async () => (await import("../home/home")).Home);
const ImportPage = lazy(async () => (await import("../data/import-view")).ImportPage);
const KeyList = lazy(async () => (await import("./key-list")).KeyList);
const LogsPage = lazy(async () => (await import("../logs/logs-page")).LogsPage);
const MemoriesView = lazy(async () => (await import("../memories/memories-view")).MemoriesView);
const UsageView = lazy(async () => (await import("../usage/usage-view")).UsageView);
const SearchView = lazy(async () => (await import("../search/search-view")).SearchView);

const TITLES: Partial<Record<Route["page"], string>> = {
  sessions: "Sessions",
  memories: "Memories",
  usage: "Usage",
  logs: "Logs",
  search: "Search",
  file: "File history",
  import: "Import",
};

function Page({ route }: { route: Route }): JSX.Element | null {
  switch (route.page) {
    case "session":
    case "sessions":
      return <SessionsView route={route} />;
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
    case "file":
      return (
        <Sheet>
          <FileHistoryView path={route.query} line={route.line} />
        </Sheet>
      );
    case "usage":
      return (
        <Sheet>
          <UsageView query={route.query} />
        </Sheet>
      );
    case "home":
      return (
        <Sheet>
          <Home day={route.query} period={route.period} />
        </Sheet>
      );
    case "import":
      return null;
    default:
      return (
        <p class="empty">
          There is no such page. <a href={pageLink("sessions")}>Go to the sessions</a>
        </p>
      );
  }
}

export function AppPage(): JSX.Element {
  const route = useRoute();
  const { opening } = useApp();
  const field = useRef<HTMLInputElement>(null);
  const [showsKeys, setShowsKeys] = useState(false);
  // The import page stays mounted once it has been opened, so that an import goes on behind the other pages.
  const hasOpenedImport = useRef(false);
  hasOpenedImport.current ||= route.page === "import";
  useKeys({ "?": () => setShowsKeys(true), ...(route.page !== "logs" && { "/": () => field.current?.focus() }) });
  useEffect(() => {
    if (route.page !== "session") document.title = [TITLES[route.page], "Keptlog"].filter(Boolean).join(" · ");
  }, [route.page]);
  const search = (text: string): void => replaceRoute(pageLink("search", text), route.page !== "search");
  const section = route.page === "session" ? "sessions" : route.page;
  return (
    <div class={opening.value ? "frame opening" : "frame"}>
      <TopBar
        current={section}
        query={route.page === "search" ? route.query : ""}
        field={field}
        onTyped={search}
        onSearch={search}
      />
      <main>
        <ErrorBoundary key={section}>
          <Page route={route} />
        </ErrorBoundary>
        <ErrorBoundary>{hasOpenedImport.current && <ImportPage isShown={route.page === "import"} />}</ErrorBoundary>
      </main>
      {showsKeys && <KeyList onClose={() => setShowsKeys(false)} />}
    </div>
  );
}
