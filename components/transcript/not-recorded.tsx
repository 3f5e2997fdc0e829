import type { JSX } from "preact";
import type { SessionId } from "../../lib/transcript/ids";
import { pageLink } from "../../lib/view/routes";
import { useWasRemoved } from "../data/use-removal";

export function NotRecorded({ id }: { id: SessionId }): JSX.Element | null {
  const removed = useWasRemoved(id);
  if (removed === undefined) return null;
  return (
    <div class="empty">
      <h2>{removed ? "This session was deleted from this browser" : "This session is not recorded"}</h2>
      {removed ? (
        <p>
          Only new messages in it are recorded. To get the old ones back,{" "}
          <a href={pageLink("import")}>import its export</a> or restore a backup.
        </p>
      ) : (
        <p>
          It appears here once it is active. To get an older one, <a href={pageLink("import")}>import it</a>.
        </p>
      )}
    </div>
  );
}
