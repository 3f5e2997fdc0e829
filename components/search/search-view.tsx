import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { parseSearch } from "../../lib/search/query";
import { fileLink, type Route } from "../../lib/view/routes";
import { Notice } from "../ui/notice";
import { MemorySearch } from "./memory-search";
import { SearchFilters } from "./search-filters";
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
  "agent:codex",
  "branch:",
  "commit:",
  "session:",
  "model:",
  "since:7d",
];

interface CountProps {
  state: SearchState;
  /** The number of words and phrases that were asked for. */
  words: number;
  onCancel: () => void;
}

function Count({ state, words, onCancel }: CountProps): JSX.Element {
  const { text, total, sessions, partialSessions, searched, cancelled, failedCommands } = state;
  const running = searched < 1 && !cancelled;
  const others = total > 0 ? plural(partialSessions, "more session") : plural(partialSessions, "session");
  return (
    <div class="row wrap count">
      <p role="status" data-searched={searched}>
        {plural(total, "message")}
        {cancelled ? " before you cancelled" : running && searched > 0 && " so far"}
      </p>
      <p class="dim">
        {[
          [words > 1 && "with all the words", total > 0 && `in ${plural(sessions, "session")}`]
            .filter(Boolean)
            .join(" "),
          text.includes("has:f") && failedCommands > 0 && `with ${plural(failedCommands, "failed command")}`,
          partialSessions > 0 && `and ${others} ${words > 1 ? "with a looser match" : "with a similar word"}`,
        ]
          .filter(Boolean)
          .join(", ")}
      </p>
      {running && (
        <span class="row grow running">
          <progress class="grow" aria-label="Searching" value={searched} />
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        </span>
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
  const shownText = state?.text ?? text;
  const search = useMemo(() => parseSearch(shownText, 0), [shownText]);
  const { words, hints } = search;
  const root = useRef<HTMLDivElement>(null);
  useResultsPlace(root, route, saved, limit, state?.searched === 1);
  return (
    <div class="stack search-page" ref={root}>
      <div class="row wrap">
        <h2 class="grow clip" dir="auto">
          {state ? `Search: ${text}` : "Search"}
        </h2>
        <SearchFilters text={text} />
      </div>
      {state && <Count state={state} words={words.needed.length} onCancel={cancel} />}
      {!state && (
        <p class="dim examples">
          Describe what you remember, or type a piece of a word. Search looks in every prompt, answer, tool call and
          error. Narrow it with{" "}
          {EXAMPLES.map((example) => (
            <code key={example}>{example} </code>
          ))}
          Press <kbd>?</kbd> outside a field for the keyboard shortcuts.
        </p>
      )}
      {!state && (
        <p class="dim">
          To find the conversation that wrote a line of code, open <a href={fileLink("")}>a file's history</a>.
        </p>
      )}
      {hints[0] && (
        <p class="dim break" data-hint>
          {hints[0]}
        </p>
      )}
      {state && (
        <>
          {state.corrections.length > 0 && (
            <p class="dim break" data-corrections>
              Also searched for {state.corrections.map((word) => `“${word}”`).join(", ")}.
            </p>
          )}
          {words.needed.length > 0 && <MemorySearch key={shownText} words={words.needed.join(" ")} />}
          {state.error && (
            <Notice tone="error" live>
              The search failed: {state.error}
            </Notice>
          )}
          {state.groups.length === 0 && state.searched === 1 && !state.error && (
            <p class="empty">
              Nothing matches. Try other words or fewer filters, or{" "}
              <a href="options.html#history">import older history</a>.
            </p>
          )}
          {state.files.size > 0 && <FileList files={state.files} text={shownText} />}
          <ol class="plain results" aria-label="Results" aria-busy={shownText !== text}>
            {state.groups.map((group) => (
              <GroupView
                key={group.sessionId}
                group={group}
                text={shownText}
                search={search}
                isOnly={state.groups.length === 1}
              />
            ))}
          </ol>
          {state.hasMore && (
            <button type="button" onClick={() => setMore({ route, limit: limit * 4 })}>
              Show more
            </button>
          )}
        </>
      )}
    </div>
  );
}
