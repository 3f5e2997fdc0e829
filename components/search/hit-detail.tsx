// What a result did, for a search that asks about failures or edits. The index has only its text, so it is read here.

import type { ComponentChild, JSX } from "preact";
import { diffOfEdit } from "../../lib/format/call-sections";
import { type Failure, failuresIn } from "../../lib/format/failures";
import { plural } from "../../lib/format/plural";
import { removalReasonOf } from "../../lib/format/shown";
import { diffLines } from "../../lib/format/terminal";
import type { Search } from "../../lib/search/query";
import type { Hit } from "../../lib/search/results/read-results";
import type { Database } from "../../lib/store/core/database";
import { fullMessages } from "../../lib/store/core/messages";
import { getSession } from "../../lib/store/core/sessions";
import { editsIn } from "../../lib/transcript/files";
import { useLive } from "../../lib/view/live";

const DIFF_LINES = 8;
const MAX_LINE_LENGTH = 300;

interface Detail {
  failures: Failure[];
  /** The changed lines of the files that the search asks about. */
  changed: string[];
  removalReason: string | undefined;
}

export async function readHitDetail(
  db: Database,
  { sessionId, id, files }: Pick<Hit, "sessionId" | "id" | "files">,
): Promise<Detail | undefined> {
  const [session, [full]] = await Promise.all([getSession(db, sessionId), fullMessages(db, sessionId, [id])]);
  if (!session || !full) return undefined;
  const edits = editsIn(full.blocks, session.directory).filter(({ file }) => files.some(({ path }) => path === file));
  return {
    failures: failuresIn(full),
    changed: edits.flatMap((edit) => diffOfEdit(edit).match(/^[+-].*/gm) ?? []),
    removalReason: removalReasonOf(full.message, session),
  };
}

interface HitDetailProps {
  hit: Hit;
  subject: NonNullable<Search["subject"]>;
  /** Shown if the message has no failure of its own, as when only its request was retried. */
  fallback: ComponentChild;
}

export function HitDetail({ hit, subject, fallback }: HitDetailProps): JSX.Element | null {
  const detail = useLive((db) => readHitDetail(db, hit), [hit.sessionId, hit.id, hit.files]);
  if (!detail) return null;
  const { failures, changed, removalReason } = detail;
  if (subject === "failures")
    return (
      <>
        {failures.length === 0 && fallback}
        {failures.map((failure, i) => (
          <span key={i} class="failure">
            <code class="clip dim">{failure.subject}</code>
            <code>{failure.line || "It printed nothing."}</code>
          </span>
        ))}
      </>
    );
  const shown = changed.slice(0, DIFF_LINES).map((line) => line.slice(0, MAX_LINE_LENGTH));
  return (
    <>
      {removalReason && <span class="chip">{removalReason}</span>}
      {shown.length > 0 && <pre class="diff">{diffLines(shown.join("\n"))}</pre>}
      {changed.length > shown.length && <span class="dim">{plural(changed.length - shown.length, "more line")}</span>}
    </>
  );
}
