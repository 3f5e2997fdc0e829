import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../../lib/view/app";
import type { Route } from "../../lib/view/routes";
import { SessionView } from "../transcript/session-view";
import { ErrorBoundary } from "../ui/error-boundary";
import { lazy } from "../ui/lazy";
import "./sessions.css";

const SessionList = lazy(async () => (await import("./session-list")).SessionList);

/** The list takes the whole width until a session is opened beside it. */
export function SessionsView({ route }: { route: Route }): JSX.Element {
  const open = route.page === "session" ? route : undefined;
  const [beganWithSession] = useState(!!open);
  const listWaits = useApp().opening.value && beganWithSession;
  return (
    <div class={open ? "sessions has-open" : "sessions"}>
      <nav aria-label="Sessions">{!listWaits && <SessionList currentId={open?.sessionId} />}</nav>
      {open && (
        <div class="open-session">
          <ErrorBoundary key={open.sessionId}>
            <SessionView route={open} />
          </ErrorBoundary>
        </div>
      )}
    </div>
  );
}
