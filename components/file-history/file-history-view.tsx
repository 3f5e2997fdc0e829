// The page that lists every change to one file, and says which of them wrote a line.

import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { onlyFile } from "../../lib/query/project-key";
import { type FileHistory, readFileHistory } from "../../lib/search/file-history/read-history";
import { useRead } from "../../lib/view/read";
import { fileLink, pageLink, replaceRoute } from "../../lib/view/routes";
import { Field } from "../ui/fields";
import { BlameView } from "./blame-view";
import { ChangeList } from "./change-list";
import "./file-history.css";

const MAX_FILES = 100;

function FileChoice({ files, path, line }: Pick<FileHistory, "files"> & { path: string; line: string }): JSX.Element {
  if (files.length === 0)
    return (
      <p class="empty">
        {path
          ? "No recorded session changed such a file. Try its name alone, or "
          : "No recorded session has changed a file. You can "}
        <a href="options.html#history">import older history</a>.
      </p>
    );
  return (
    <>
      <p role="status">{plural(files.length, "file")}, most recently changed first</p>
      <ul class="plain file-choice" aria-label="Files">
        {files.slice(0, MAX_FILES).map((file) => (
          <li key={file.path} class="row">
            <a class="break" href={fileLink(file.path, line)}>
              <code>{file.path}</code>
            </a>
            <span class="tag dim">{plural(file.changes, file.isCertain ? "change" : "possible change")}</span>
          </li>
        ))}
      </ul>
      {files.length > MAX_FILES && <p class="dim">The first {MAX_FILES} are shown. Type more of the path.</p>}
    </>
  );
}

function Changes({ history, line }: { history: FileHistory; line: string }): JSX.Element {
  const { files, changes } = history;
  const path = files[0]?.path ?? "";
  const certain = changes.filter(({ isCertain }) => isCertain).length;
  const possible = changes.length - certain;
  const sessions = new Set(changes.map(({ topSession }) => topSession)).size;
  return (
    <>
      <div class="row wrap">
        <h3 class="grow break">
          <code>{path}</code>
        </h3>
        <a href={pageLink("search", onlyFile(path))}>All sessions that touched this file</a>
      </div>
      {line.trim() ? (
        <BlameView history={history} line={line} />
      ) : (
        <>
          <p role="status" class="dim">
            {plural(certain, "change")}
            {possible > 0 && ` and ${plural(possible, "possible change")}`} in {plural(sessions, "session")}, newest
            first
          </p>
          <ChangeList key={path} history={history} changes={changes.toReversed()} />
        </>
      )}
    </>
  );
}

export function FileHistoryView({ path, line }: { path: string; line: string }): JSX.Element {
  const read = useRead(async (db) => ({ path, history: await readFileHistory(db, path) }), [path]);
  return (
    <div class="stack file-history" aria-busy={read?.path !== path}>
      <h2>File history</h2>
      <div class="row wrap">
        <Field
          wide
          label="File"
          placeholder="src/app.ts"
          value={path}
          onInput={(typed) => replaceRoute(fileLink(typed, line), false)}
        />
        <Field
          wide
          label="Line"
          placeholder="Paste a line, to find the change that wrote it"
          value={line}
          onInput={(typed) => replaceRoute(fileLink(path, typed), false)}
        />
      </div>
      {!read && <p class="dim">Reading…</p>}
      {read && read.history.changes.length > 0 && <Changes history={read.history} line={line} />}
      {read?.history.changes.length === 0 && <FileChoice files={read.history.files} path={read.path} line={line} />}
    </div>
  );
}
