import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { quotable } from "../../lib/query/project-key";
import { blame } from "../../lib/search/file-history/blame";
import type { FileHistory } from "../../lib/search/file-history/read-history";
import { describeBlame } from "../../lib/search/file-history/verdict";
import { pageLink } from "../../lib/view/routes";
import { ChangeList } from "./change-list";

export function BlameView({ history, line }: { history: FileHistory; line: string }): JSX.Element {
  const result = useMemo(() => blame(history.changes, line), [history, line]);
  const [verdict, changes] = describeBlame(result);
  const phrases = line.split(/["“”„]/).filter((piece) => piece.trim());
  return (
    <>
      <p role="status" data-blame={result.kind}>
        {verdict}{" "}
        {result.kind === "unknown" && result.because !== "no words" && (
          <a href={pageLink("search", phrases.map((piece) => `"${quotable(piece.trim())}"`).join(" "))}>
            Search all sessions for it
          </a>
        )}
      </p>
      <ChangeList history={history} changes={changes} />
    </>
  );
}
