import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { parseSearch } from "../../lib/search/query";
import type { Route } from "../../lib/view/routes";
import { Notice } from "../ui/notice";
import { MemorySearch } from "./memory-search";
import { FileList, GroupView } from "./search-results";
import { savedPlace, useResultsPlace } from "./use-results-place";
import { type SearchState, useSearch } from "./use-search";
import "./search.css";

const AT_FIRST = 50;
const EXAMPLES = [
  '"a phrase"',
  "-not",
  "file:src/app.ts",
  "role:user",
  "tool:bash",
  "is:error",
  "is:starred",
  "has:edit",
  "project:",
  "session:",
  "model:",
  "since:7d",
];

function Count({ state, text, onCancel }: { state: SearchState; text: string; onCancel: () => void }): JSX.Element {
  const { total, sessions, searched, cancelled, failedCommands } = state;
  const running = searched < 1 && !cancelled;
  return (
    <div class="row wrap">
      <h2>Search</h2>
      <p role="status" data-searched={searched}>
        {plural(total, "message")}
        {cancelled ? " before you cancelled" : running && " so far"}
      </p>
      <p class="dim">
        {total > 0 && `in ${plural(sessions, "session")}`}
        {text.includes("has:f") && failedCommands > 0 && `, with ${plural(failedCommands, "failed command")}`}
      </p>
      {running && <progress class="grow" aria-label="Searching" value={searched} />}
      {running && (
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
      )}
    </div>
  );
}

export function SearchView({ route }: { route: Route }): JSX.Element {
  const text = route.query;
  const saved = useMemo(savedPlace, [route]);
  const [more, setMore] = useState<{ route: Route; limit: number }>();
  const limit = more?.route === route ? more.limit : (saved?.limit ?? AT_FIRST);
  const [state, cancel] = useSearch(text, limit, !!saved);
  const { words, hints, subject } = useMemo(() => parseSearch(text, 0), [text]);
  const root = useRef<HTMLDivElement>(null);
  useResultsPlace(root, route, saved, limit, state?.searched === 1);
  const shown = state?.groups.reduce((sum, { hits }) => sum + hits.length, 0) ?? 0;
  return (
    <div class="stack search-page" ref={root}>
      {state ? <Count state={state} text={text} onCancel={cancel} /> : <h2>Search</h2>}
      {!state && (
        <p class="dim examples">
          Search every prompt, answer, tool input, output and error, also for a piece of a word. Narrow it with{" "}
          {EXAMPLES.map((example) => (
            <code key={example}>{example} </code>
          ))}
          Press <kbd>?</kbd> outside a field for the keyboard shortcuts.
        </p>
      )}
      {hints[0] && (
        <p class="dim break" data-hint>
          {hints[0]}
        </p>
      )}
      {state && (
        <>
          {words.needed.length > 0 && <MemorySearch key={text} words={words.needed.join(" ")} />}
          {state.error && (
            <Notice tone="error" live>
              The search failed: {state.error}
            </Notice>
          )}
          {state.total === 0 && state.searched === 1 && !state.error && (
            <p class="empty">
              Nothing matches. Try fewer words, or <a href="options.html#history">import older history</a>.
            </p>
          )}
          {state.files.size > 0 && <FileList files={state.files} text={text} />}
          <ol class="plain results" aria-label="Results">
            {state.groups.map((group) => (
              <GroupView
                key={group.sessionId}
                group={group}
                text={text}
                words={words}
                subject={subject}
                isOnly={state.sessions === 1}
              />
            ))}
          </ol>
          {state.total > shown && (
            <button type="button" onClick={() => setMore({ route, limit: limit * 4 })}>
              Show more
            </button>
          )}
        </>
      )}
    </div>
  );
}
