// The routes of the sessions tab. They are public.
import { useState } from "preact/hooks";
import { type SessionId, toSessionId } from "../transcript/ids";
import { useWindowEvents } from "./window-events";

export type Route =
  | { page: "session"; sessionId: SessionId; messageId?: string; query: string }
  | { page: "memories"; uri?: string; query: string }
  | { page: "home" | "search" | "logs" | "usage" | "import" | "unknown"; query: string };

const withQuery = (query?: string): string => (query ? `?${new URLSearchParams({ q: query })}` : "");

export const pageLink = (page: "search" | "logs" | "usage" | "import" | "memories", query?: string): string =>
  `#/${page}${withQuery(query)}`;

/** `query` is text to find and highlight there. */
export const sessionLink = (id: SessionId, messageId?: string, query?: string): string =>
  `#/session/${encodeURIComponent(id)}${messageId ? `/${encodeURIComponent(messageId)}` : ""}${withQuery(query)}`;

/** The home page, with the summary of that day. */
export const dayLink = (day: string): string => `#/${withQuery(day)}`;

export const memoryLink = (uri: string): string => `#/memories/${encodeURIComponent(uri.toWellFormed())}`;

/** `URLSearchParams` never throws on a stray "%", as `decodeURIComponent` does. */
const decode = (segment: string): string => new URLSearchParams(`x=${segment}`).get("x") ?? "";

export function parseRoute(hash: string): Route {
  const [path = "", ...search] = hash.replace(/^#\/?/, "").split("?");
  const query = new URLSearchParams(search.join("?")).get("q") ?? "";
  const [page, id, messageId] = path.split("/").map(decode);
  const sessionId = toSessionId(id);
  if (page === "session" && sessionId) return { page, sessionId, messageId: messageId || undefined, query };
  if (page === "memories") return { page, uri: id || undefined, query };
  if (page === "search" || page === "logs" || page === "usage" || page === "import") return { page, query };
  return { page: page ? "unknown" : "home", query };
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
