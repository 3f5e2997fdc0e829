import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { projectName } from "../../lib/format/project-name";
import { clock, dateTime, day, number, shortPath, when } from "../../lib/format/units";
import { onlyFile, quotable } from "../../lib/query/project-key";
import { withoutKey } from "../../lib/query/syntax";
import type { Search } from "../../lib/search/query";
import type { Group, Hit } from "../../lib/search/results";
import type { WordMatcher } from "../../lib/search/words";
import { relativePath } from "../../lib/transcript/files";
import { pageLink, sessionLink } from "../../lib/view/routes";
import { Highlighted } from "../ui/highlighted";
import { HitDetail } from "./hit-detail";

const MAX_FILES = 100;

interface GroupProps {
  group: Group;
  text: string;
  words: WordMatcher;
  subject: Search["subject"];
}

function HitView({ hit, group, text, words, subject }: GroupProps & { hit: Hit }): JSX.Element {
  const files = hit.files.map(
    ({ path, changed }) => `${changed ? "Changed" : "Opened"} ${shortPath(relativePath(group.home, path))}`,
  );
  const snippet = <Highlighted text={hit.snippet} matcher={words.matcherFor(hit.snippet)} />;
  const hasWords = words.needed.length > 0;
  return (
    <a href={sessionLink(group.sessionId, hit.id, text)}>
      <span class="dim who">{hit.role === "user" ? "You" : "Agent"}</span>
      <span class="grow break" dir="auto">
        {files.length > 0 && <code class="touched">{files.join(", ")}</code>}
        {(hasWords || (files.length === 0 && !subject)) && snippet}
        {subject && (
          <HitDetail sessionId={group.sessionId} hit={hit} subject={subject} fallback={!hasWords && snippet} />
        )}
      </span>
      <time class="tag dim" title={dateTime(hit.created)}>
        {subject ? `${day(hit.created)}, ${clock(hit.created)}` : when(hit.created, Date.now())}
      </time>
    </a>
  );
}

export function GroupView(props: GroupProps & { isOnly: boolean }): JSX.Element {
  const { sessionId, title, home, isSubagent, count, hits } = props.group;
  return (
    <li>
      <h3 class="row">
        <bdi class="clip">{title}</bdi>
        <span class="grow clip dim" title={home}>
          {projectName(home)}
          {isSubagent && " · subagent"}
        </span>
        {count > hits.length && !props.isOnly ? (
          <a
            class="tag"
            href={pageLink("search", `${withoutKey(props.text, "session")} session:"${quotable(sessionId)}"`)}
          >
            All {number(count)}
          </a>
        ) : (
          <span class="tag dim">{plural(count, "message")}</span>
        )}
      </h3>
      <ol class="plain hits">
        {hits.map((hit) => (
          <li key={hit.id}>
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
            </li>
          ))}
      </ul>
      {files.size > MAX_FILES && <p class="dim">The first {MAX_FILES} are shown. Narrow the search with file:</p>}
    </details>
  );
}
