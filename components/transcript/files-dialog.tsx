// The files that a session changed.
import { Fragment, type JSX } from "preact";
import { useState } from "preact/hooks";
import { diffOfEdit } from "../../lib/format/call-sections";
import { plural } from "../../lib/format/plural";
import { diffLines } from "../../lib/format/terminal";
import { dateTime, shortPath } from "../../lib/format/units";
import { toComparable } from "../../lib/query/syntax";
import { relativePath } from "../../lib/transcript/files";
import type { Session } from "../../lib/transcript/session";
import { fileLink, sessionLink } from "../../lib/view/routes";
import { useWindowEvents } from "../../lib/view/window-events";
import { Dialog } from "../ui/dialog";
import { Disclosure, TextBox, Unfolded } from "./pieces";
import { LineCounts } from "./tool-call";
import { type ChangedFile, useChangedFiles, useEdits } from "./use-find";

/** With up to this many files, all of them start expanded. */
const FEW_FILES = 3;
const MAX_FILES = 300;

/** Such as "reverted" if all of the file's changes were, and otherwise "2 reverted". */
function marksOf({ by }: ChangedFile): string[] {
  const marks = by.flatMap(({ mark }) => mark ?? []);
  return Array.from(new Set(marks), (mark) => {
    const count = marks.filter((other) => other === mark).length;
    return count === by.length ? mark : `${count} ${mark}`;
  });
}

function Changes({ file, session }: { file: ChangedFile; session: Session }): JSX.Element {
  const edits = useEdits(file);
  return (
    <>
      {file.by.map(({ sessionId, id, created, mark }, i) => (
        <Fragment key={sessionLink(sessionId, id)}>
          <p class="row">
            <a href={sessionLink(sessionId, id)}>{dateTime(created)}</a>
            {sessionId !== session.id && <span class="dim">by a subagent</span>}
            {mark && <span class="chip">{mark}</span>}
            <span class="grow" />
            <LineCounts edits={edits?.[i] ?? []} />
          </p>
          {edits?.[i]?.map(diffOfEdit).map((diff, n) =>
            diff ? (
              <TextBox key={n} text={diff} render={diffLines} />
            ) : (
              <p key={n} class="dim">
                The agent kept no diff, as when a command changes a file.
              </p>
            ),
          )}
        </Fragment>
      ))}
      <p>
        <a href={fileLink(file.path)}>This file's history in all sessions</a>
      </p>
    </>
  );
}

export function FilesDialog({ session, onClose }: { session: Session; onClose: () => void }): JSX.Element {
  const files = useChangedFiles(session.id, session.savedAt);
  const [filter, setFilter] = useState("");
  useWindowEvents(
    ["click"],
    ({ target }) => target instanceof Element && target.closest("dialog a") && setTimeout(onClose),
  );
  const matching = files?.filter(({ path }) => toComparable(path).includes(toComparable(filter))) ?? [];
  return (
    <Dialog wide title={files?.length ? `${plural(files.length, "file")} changed` : "Files changed"} onClose={onClose}>
      {!files?.length && (
        <p class="empty">{files ? "This session changed no file that its agent told of." : "Reading…"}</p>
      )}
      {(files?.length ?? 0) > FEW_FILES && (
        <input
          type="search"
          aria-label="Filter files"
          placeholder="Filter files"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      <Unfolded.Provider value={matching.length <= FEW_FILES}>
        {matching.slice(0, MAX_FILES).map((file) => (
          <Disclosure
            key={file.path}
            class="file"
            pieces={() => []}
            summary={
              <>
                <code class="grow clip" title={file.path}>
                  {shortPath(relativePath(session.directory, file.path), 90)}
                </code>
                {marksOf(file).map((mark) => (
                  <span key={mark} class="chip">
                    {mark}
                  </span>
                ))}
                <span class="tag dim">{plural(file.by.length, "change")}</span>
              </>
            }
          >
            {() => <Changes file={file} session={session} />}
          </Disclosure>
        ))}
      </Unfolded.Provider>
      {matching.length > MAX_FILES && <p class="dim">The first {MAX_FILES} are shown. Filter to find the others.</p>}
    </Dialog>
  );
}
