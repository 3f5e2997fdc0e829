import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { quotable } from "../../lib/query/project-key";
import { type Blame, blame } from "../../lib/search/file-history/blame";
import type { FileHistory, PathChange } from "../../lib/search/file-history/read-history";
import { pageLink } from "../../lib/view/routes";
import { ChangeList } from "./change-list";

const WHY_UNKNOWN = {
  older: "Keptlog does not know what wrote this line. It was already there when a recorded change first showed it.",
  "not found":
    "Keptlog does not know what wrote this line. No recorded change of this file has it, so it may have come from a person, a command or another file.",
  "no words": "Keptlog cannot tell such lines apart. Choose one with a word in it.",
};

function describe(result: Blame<PathChange>): [verdict: string, changes: PathChange[]] {
  switch (result.kind) {
    case "written":
      return ["This change wrote the line.", [result.by]];
    case "possible":
      return [
        `Keptlog is not sure what wrote this line. ${result.by.length > 1 ? "Any of these" : "This change"} may have.`,
        result.by,
      ];
    case "removed":
      return ["The first of these changes wrote the line, and the second removed it.", [result.by, result.removedBy]];
    case "unknown":
      return [WHY_UNKNOWN[result.because], []];
  }
}

export function BlameView({ history, line }: { history: FileHistory; line: string }): JSX.Element {
  const result = useMemo(() => blame(history.changes, line), [history, line]);
  const [verdict, changes] = describe(result);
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
      <ChangeList history={history} changes={[...new Set(changes)]} />
    </>
  );
}
