// The sections of the review, one for each kind of loss that a take-back or a replacement would cause.

import type { JSX } from "preact";
import { plural } from "../../lib/format/plural";
import { bytes, number } from "../../lib/format/units";
import { describeReason } from "../../lib/privacy/local";
import type { Withdrawal } from "../../lib/transcript/withdrawal";
import type { WithdrawalReview } from "../../lib/withdrawal/model/withdrawal";
import { Listing } from "../ui/listing";
import { Notice } from "../ui/notice";
import { PageLink } from "../ui/page-link";

const sum = (reviews: WithdrawalReview[], of: (review: WithdrawalReview) => number): number =>
  reviews.reduce((total, review) => total + of(review), 0);

export function TakeBackCost({ reviews }: { reviews: WithdrawalReview[] }): JSX.Element {
  const [only] = reviews.length === 1 ? reviews : [];
  const rows = plural(
    sum(reviews, (review) => review.rows),
    "row",
  );
  return (
    <>
      <p class="break">
        {only ? <strong>{only.title}</strong> : plural(reviews.length, "session")} will leave the memory server, with{" "}
        {rows}, and are private from then on. Forks become private too, but what they have sent stays on the server. A
        note on the server stops your other browsers from sending {only ? "it" : "them"} again. It needs no extraction,
        so it costs no model calls.
      </p>
      {!only && (
        <Listing label="Sessions" items={reviews}>
          {(review) => (
            <>
              {review.title} <span class="dim">{plural(review.rows, "row")}</span>
            </>
          )}
        </Listing>
      )}
    </>
  );
}

export function ReplaceCost({ reviews }: { reviews: WithdrawalReview[] }): JSX.Element {
  return (
    <>
      {reviews.map(({ sessionId, title, rows, sending }) => (
        <p key={sessionId} class="break">
          The server's {plural(rows, "row")} of <strong>{title}</strong> will be deleted, and{" "}
          {plural(sending.messages, "message")} sent by today's rules.{" "}
          {sending.commits > 0
            ? `That costs ${plural(sending.commits, "extraction")}, so at least ${plural(sending.commits, "model call")}, over at most ${bytes(sending.bytes)} of text.`
            : "That costs no model calls."}
        </p>
      ))}
    </>
  );
}

export function LostRows({ kind, reviews }: { kind: Withdrawal["kind"]; reviews: WithdrawalReview[] }): JSX.Element {
  const rows = reviews.flatMap(({ title, lostRows }) => lostRows.map((row) => ({ ...row, title })));
  const copied = "Keptlog first copies the server's archives, and where each memory came from.";
  if (rows.length === 0)
    return (
      <p>
        {kind === "replace" ? "Every row will return." : "Every row is also in this browser."} {copied}
      </p>
    );
  return (
    <div class="stack part">
      <h3 class="warn">{plural(rows.length, "row")} would not return</h3>
      <Listing label="Rows that would not return" items={rows}>
        {({ rowId, excerpt, why, title }) => (
          <>
            <span dir="auto">{excerpt || rowId}</span>{" "}
            <span class="dim">
              · {why && describeReason(why)}
              {reviews.length > 1 && ` · ${title}`}
            </span>
          </>
        )}
      </Listing>
      <p class="dim">{copied} You can download that copy from the session.</p>
    </div>
  );
}

export function Secrets({
  review: { secrets, title },
  named,
}: {
  review: WithdrawalReview;
  named: boolean;
}): JSX.Element {
  const settings = (
    <PageLink page="options" hash="#privacy">
      Also mask
    </PageLink>
  );
  if (secrets.count === 0)
    return (
      <p class="dim">
        Today's rules find no secret in what the server holds{named && ` of “${title}”`}. If one slipped through, add it
        under {settings} first.
      </p>
    );
  return (
    <Notice tone={secrets.stillSent > 0 ? "warn" : "info"}>
      <p>
        The server holds {plural(secrets.count, "secret")}
        {named && ` of “${title}”`} that today's rules keep back. Other sessions that hold the same are not replaced.
        {secrets.memories.length === 0 && " No memory holds any."}
      </p>
      {secrets.memories.length > 0 && (
        <p>
          A memory that holds one keeps it unless you forget it below, and the new extraction may quote it. Keptlog
          searches afterwards, and names what is left.
        </p>
      )}
      {secrets.stillSent > 0 && (
        <p>
          {plural(secrets.stillSent, "secret")} would be sent again, from a place where no rule hides it. Add it under{" "}
          {settings} first.
        </p>
      )}
      {secrets.staysInHistory && (
        <p>The vault's own history keeps a removed value for as long as the entries beside it are in use.</p>
      )}
    </Notice>
  );
}

export function VaultEntries({
  kind,
  reviews,
}: {
  kind: Withdrawal["kind"];
  reviews: WithdrawalReview[];
}): JSX.Element | null {
  const leaving = new Set(reviews.map(({ sessionId }) => sessionId));
  const entries = reviews
    .flatMap(({ vault }) => vault)
    .map((entry) => ({
      ...entry,
      others: entry.usedBy.filter(({ sessionId }) => !sessionId || !leaving.has(sessionId)).map(({ name }) => name),
    }));
  if (entries.length === 0) return null;
  const staying = kind === "take back" ? entries.filter(({ others }) => others.length > 0).length : 0;
  const ofOthers = kind === "take back" ? "so it stays" : "which will show a placeholder on the server";
  return (
    <div class="stack part">
      <h3>
        {plural(entries.length - staying, "entry", "entries")} in the server's secret vault will go
        {staying > 0 && `, and ${number(staying)} will stay`}
      </h3>
      <Listing label="Entries in the vault" items={entries}>
        {({ hint, others, inMemories }) => (
          <>
            <code>{hint}</code>{" "}
            {others.length > 0 ? (
              <span class="warn">
                · also used by {others.join(", ")}, {ofOthers}
              </span>
            ) : (
              <span class="dim">· no other session uses it</span>
            )}
            {inMemories.length > 0 && (
              <span class="dim"> · a placeholder for it stands in “{inMemories.join("”, “")}”</span>
            )}
          </>
        )}
      </Listing>
    </div>
  );
}

export function CannotRemove({ kind }: { kind: Withdrawal["kind"] }): JSX.Element {
  return (
    <div class="stack part">
      <h3>What cannot be removed</h3>
      <ul class="dim">
        <li>What the server's model provider has received, and the server's own logs and backups</li>
        <li>What an agent was already given, and what later memories made of that</li>
        {kind === "take back" && (
          <li>What the plugin captures from now on, or an earlier Keptlog sends: neither reads the note</li>
        )}
      </ul>
    </div>
  );
}
