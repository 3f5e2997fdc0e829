// The routes of `sessions.html`. They are public.
import { useState } from "preact/hooks";
import { PERIODS, type Period } from "../activity/model/periods";
import { type SessionId, toSessionId } from "../transcript/ids";
import { useWindowEvents } from "./window-events";

export type Route =
  | { page: "session"; sessionId: SessionId; messageId?: string; query: string }
  | { page: "memories"; uri?: string; query: string }
  | { page: "file"; query: string; line: string }
  | { page: "home"; period: Period; query: string }
  | { page: "sessions" | "search" | "logs" | "usage" | "import" | "unknown"; query: string };

const withQuery = (query?: string): string => (query ? `?${new URLSearchParams({ q: query })}` : "");

const PLAIN_PAGES = ["sessions", "search", "logs", "usage", "import"] as const;

export const pageLink = (page: "home" | "memories" | (typeof PLAIN_PAGES)[number], query?: string): string =>
  `#/${page === "home" ? "" : page}${withQuery(query)}`;

/** `query` is text to find and highlight there. */
export const sessionLink = (id: SessionId, messageId?: string, query?: string): string =>
  `#/session/${encodeURIComponent(id)}${messageId ? `/${encodeURIComponent(messageId)}` : ""}${withQuery(query)}`;

/** Home, for the period that contains the day. Without a day, it shows the latest period. */
export function homeLink(day: string | undefined, period: Period = "day"): string {
  const parameters = new URLSearchParams({ ...(day && { q: day }), ...(period !== "day" && { period }) });
  return parameters.size > 0 ? `#/?${parameters}` : "#/";
}

/** A file's history. `path` may be its end alone. With `line`, the page says which change wrote that line. */
export function fileLink(path: string, line = ""): string {
  const parameters = new URLSearchParams({ ...(path && { q: path }), ...(line && { line }) });
  return parameters.size > 0 ? `#/file?${parameters}` : "#/file";
}

export const memoryLink = (uri: string): string => `#/memories/${encodeURIComponent(uri.toWellFormed())}`;

/** `URLSearchParams` never throws on a stray "%", as `decodeURIComponent` does. */
const decode = (segment: string): string => new URLSearchParams(`x=${segment}`).get("x") ?? "";

export function parseRoute(hash: string): Route {
  const [path = "", ...search] = hash.replace(/^#\/?/, "").split("?");
  const parameters = new URLSearchParams(search.join("?"));
  const query = parameters.get("q") ?? "";
  const [page, id, messageId] = path.split("/").map(decode);
  const sessionId = toSessionId(id);
  if (page === "session" && sessionId) return { page, sessionId, messageId: messageId || undefined, query };
  if (page === "memories") return { page, uri: id || undefined, query };
  if (page === "file") return { page, query, line: parameters.get("line") ?? "" };
  if (!page) return { page: "home", period: PERIODS.find((name) => name === parameters.get("period")) ?? "day", query };
  return { page: PLAIN_PAGES.find((name) => name === page) ?? "unknown", query };
}

/** Navigates, optionally without adding a history entry, so that typing does not add one for each letter. */
export function replaceRoute(hash: string, asNewEntry: boolean): void {
  history[asNewEntry ? "pushState" : "replaceState"](null, "", hash);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(() => parseRoute(location.hash));
  useWindowEvents(["hashchange"], () => setRoute(parseRoute(location.hash)));
  return route;
}
