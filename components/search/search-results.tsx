import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { projectName } from "../../lib/format/project-name";
import { clock, dateTime, day, shortPath, when } from "../../lib/format/units";
import { onlyFile, quotable } from "../../lib/query/project-key";
import { withoutKey } from "../../lib/query/syntax";
import type { Search } from "../../lib/search/query";
import type { Group, Hit } from "../../lib/search/results/read-results";
import { relativePath } from "../../lib/transcript/files";
import { fileLink, pageLink, sessionLink } from "../../lib/view/routes";
import { Highlighted } from "../ui/highlighted";
import { Icon } from "../ui/icon";
import { HitDetail } from "./hit-detail";

const MAX_FILES = 100;

/** The query that the results belong to. */
interface Asked {
  text: string;
  search: Search;
}

function HitView({ hit, group, text, search: { words, subject } }: Asked & { group: Group; hit: Hit }): JSX.Element {
  const files = hit.files.map(
    ({ path, changed }) => `${changed ? "Changed" : "Opened"} ${shortPath(relativePath(group.home, path))}`,
  );
  const snippet = <Highlighted text={hit.snippet} matcher={hit.matcher} />;
  const hasWords = words.needed.length > 0;
  return (
    <a href={sessionLink(hit.sessionId, hit.id, hit.hasAllWords ? text : hit.found.join(" "))}>
      <span class="dim who">{hit.role === "user" && !hit.isInSubagent ? "You" : "Agent"}</span>
      <span class="grow break" dir="auto">
        {(hit.prompt || hit.isInSubagent || hit.isCopy) && (
          <span class="row dim asked">
            {hit.isCopy && <span class="chip">copy</span>}
            {hit.isInSubagent && <span class="chip">subagent</span>}
            {hit.prompt && <span class="clip">Asked: {hit.prompt}</span>}
          </span>
        )}
        {files.length > 0 && <code class="touched">{files.join(", ")}</code>}
        {(hasWords || (files.length === 0 && !subject)) && snippet}
        {subject && <HitDetail hit={hit} subject={subject} fallback={!hasWords && snippet} />}
      </span>
      <time class="tag dim" title={dateTime(hit.created)}>
        {subject ? `${day(hit.created)}, ${clock(hit.created)}` : when(hit.created, Date.now())}
      </time>
    </a>
  );
}

/** Says how much of the query a session has. With more messages than are shown, it links to all of them. */
function Coverage({ group, text, search, isOnly }: Asked & { group: Group; isOnly: boolean }): JSX.Element {
  const { count, countedIn, missing, hits } = group;
  const isSeveral = search.words.needed.length > 1;
  if (missing.length > 0)
    return (
      <span class="clip dim" data-has="some" title={missing.join(", ")}>
        Missing: <s>{missing.join(", ")}</s>
      </span>
    );
  if (count === 0)
    return (
      <span class="tag dim" data-has="forms">
        {isSeveral ? "All words, in other forms or messages" : "A similar word"}
      </span>
    );
  const ofSessions = `session:${countedIn.map((id) => `"${quotable(id)}"`).join()}`;
  return (
    <span class="tag dim" data-has="all">
      {isSeveral && (
        <>
          <Icon name="ok" /> All words in{" "}
        </>
      )}
      {count > hits.filter(({ hasAllWords }) => hasAllWords).length && !isOnly ? (
        <a href={pageLink("search", `${withoutKey(text, "session")} ${ofSessions}`)}>{plural(count, "message")}</a>
      ) : (
        plural(count, "message")
      )}
    </span>
  );
}

export function GroupView(props: Asked & { group: Group; isOnly: boolean }): JSX.Element {
  const { sessionId, title, home, agent, branch, isSubagent, isQuote, hits } = props.group;
  return (
    <li>
      <div class="row heading">
        <h3 class="clip">
          <a href={sessionLink(sessionId)}>
            <bdi>{title}</bdi>
          </a>
        </h3>
        <span class="grow clip dim" title={home}>
          {[projectName(home), agent, branch, isSubagent && "subagent"].filter(Boolean).join(" · ")}
        </span>
        {isQuote && <span class="chip">quotes a session above</span>}
        <Coverage {...props} />
      </div>
      <ol class="plain hits">
        {hits.map((hit) => (
          <li key={sessionLink(hit.sessionId, hit.id)}>
            <HitView {...props} hit={hit} />
          </li>
        ))}
      </ol>
    </li>
  );
}

/** The files that the results mention. Each is a link that narrows the search. */
export function FileList({ files, text }: { files: ReadonlyMap<string, number>; text: string }): JSX.Element {
  return (
    <details class="result-files" open={files.size <= 15}>
      <summary>{plural(files.size, "file")}</summary>
      <ul class="plain">
        {[...files]
          .sort(([a], [b]) => a.localeCompare(b))
          .slice(0, MAX_FILES)
          .map(([path, count]) => (
            <li key={path} class="row">
              <a
                class="clip"
                href={pageLink("search", `${withoutKey(text, "file")} ${onlyFile(path)}`.trim())}
                title={path}
              >
                <code>{shortPath(path)}</code>
              </a>
              <span class="tag dim">{plural(count, "message")}</span>
              <a class="tag" href={fileLink(path)}>
                History
              </a>
            </li>
          ))}
      </ul>
      {files.size > MAX_FILES && <p class="dim">The first {MAX_FILES} are shown. Narrow the search with file:</p>}
    </details>
  );
}
