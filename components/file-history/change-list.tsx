import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { FileHistory, PathChange } from "../../lib/search/file-history/read-history";
import { sessionLink } from "../../lib/view/routes";
import { ChangeView } from "./change-view";

const AT_FIRST = 25;

export function ChangeList({ history, changes }: { history: FileHistory; changes: PathChange[] }): JSX.Element {
  const [limit, setLimit] = useState(AT_FIRST);
  return (
    <>
      <ol class="plain file-changes" aria-label="Changes">
        {changes.slice(0, limit).map((change) => (
          <ChangeView key={sessionLink(change.session.id, change.message.id)} history={history} change={change} />
        ))}
      </ol>
      {changes.length > limit && (
        <button type="button" onClick={() => setLimit(limit * 4)}>
          Show more
        </button>
      )}
    </>
  );
}
