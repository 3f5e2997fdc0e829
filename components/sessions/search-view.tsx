import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { MemoryHit } from "../../lib/destinations/destination";
import { MEMORY_SERVER } from "../../lib/destinations/registry";
import { plural } from "../../lib/format/plural";
import { dateTime } from "../../lib/format/units";
import { matcherOf } from "../../lib/log/filter-syntax";
import { parseSearch } from "../../lib/search/query";
import { projectName } from "../../lib/search/session-list";
import { useCommands } from "../../lib/view/app";
import { memoryLink, sessionLink } from "../../lib/view/routes";
import { useSearch } from "../../lib/view/worker";
import { ActionButton } from "../ui/buttons";
import { Highlighted } from "../ui/highlighted";
import { Notice } from "../ui/notice";

const AT_FIRST = 50;

function Memories({ words, connected }: { words: string; connected: boolean }): JSX.Element {
  const commands = useCommands();
  const [hits, setHits] = useState<MemoryHit[]>();
  return (
    <section class="stack" aria-label="Memories">
      <div class="row wrap">
        <ActionButton
          disabled={!connected || !words}
          title={connected ? "Sends these words to the memory server" : "Connect a memory server first"}
          work={() => commands.searchMemory(words).then(setHits)}
        >
          Ask the memory server
        </ActionButton>
        {hits && (
          <span class="dim" role="status">
            {plural(hits.length, "memory", "memories")}, nearest first
          </span>
        )}
      </div>
      {hits?.map(({ uri, text }) => (
        <Notice key={uri} tone="info">
          <a href={memoryLink(uri)} data-memory-uri={uri}>
            <code>{MEMORY_SERVER.memoryLabel(uri)}</code>
          </a>
          <p class="verbatim">{text}</p>
        </Notice>
      ))}
    </section>
  );
}

export function SearchView({ text, connected }: { text: string; connected: boolean }): JSX.Element {
  const [more, setMore] = useState({ text, limit: AT_FIRST });
  const limit = more.text === text ? more.limit : AT_FIRST;
  const [state, cancel] = useSearch(text, limit);
  const { terms, hints } = useMemo(() => parseSearch(text, 0), [text]);
  const matcher = useMemo(() => matcherOf(terms), [terms]);
  const running = state && state.searched < 1 && !state.cancelled;
  return (
    <div class="stack">
      <h2>Search</h2>
      {!state && (
        <p class="dim">
          Search every prompt, answer, tool input, output and error. Use <code>"a phrase"</code>, <code>-not</code>,{" "}
          <code>role:user</code>, <code>tool:bash</code>, <code>is:error</code>, <code>is:starred</code>,{" "}
          <code>project:</code>, <code>session:</code>, <code>model:</code> and <code>since:7d</code>.
        </p>
      )}
      {hints[0] && (
        <p class="dim break" data-hint>
          {hints[0]}
        </p>
      )}
      {state && (
        <>
          <Memories
            key={text}
            connected={connected}
            words={terms
              .filter((term) => !term.negated)
              .map((term) => term.text)
              .join(" ")}
          />
          <div class="row">
            <p role="status" data-searched={state.searched}>
              {plural(state.total, "message")}
              {state.cancelled ? " before you cancelled" : running ? " so far" : ""}
            </p>
            {running && <progress class="grow" aria-label="Searching" value={state.searched} />}
            {running && (
              <button type="button" onClick={cancel}>
                Cancel
              </button>
            )}
          </div>
          {state.error && (
            <Notice tone="error" live>
              The search failed: {state.error}
            </Notice>
          )}
          {state.total === 0 && !running && !state.cancelled && (
            <p class="empty">
              Nothing matches. Try fewer words, or <a href="options.html#history">import older history</a>.
            </p>
          )}
          <ol class="plain hits" aria-label="Results">
            {state.hits.map((hit) => (
              <li key={sessionLink(hit.sessionId, hit.id)}>
                <a href={sessionLink(hit.sessionId, hit.id, text)}>
                  <span class="row">
                    <strong class="clip">{hit.title}</strong>
                    <span class="grow clip dim">
                      {projectName(hit.directory)} · {hit.role === "user" ? "You" : "Agent"}
                    </span>
                    <span class="tag dim">{dateTime(hit.created)}</span>
                  </span>
                  <span class="break">
                    <Highlighted text={hit.snippet} matcher={matcher} />
                  </span>
                </a>
              </li>
            ))}
          </ol>
          {state.total > limit && (
            <button type="button" onClick={() => setMore({ text, limit: limit * 4 })}>
              Show more
            </button>
          )}
        </>
      )}
    </div>
  );
}
