import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Commit, describeExtraction } from "../../lib/delivery/model/commit";
import { type DeliveryStatus, whyPending } from "../../lib/delivery/model/explain-state";
import { peerOf } from "../../lib/delivery/model/peer";
import { MEMORY_SERVER } from "../../lib/destinations/registry";
import { plural } from "../../lib/format/plural";
import { dateTime, number } from "../../lib/format/units";
import { isPrivate, isProgramSession } from "../../lib/privacy/local";
import { exclusionOf } from "../../lib/privacy/projects";
import { agentWith, isFileBased } from "../../lib/sources/agents";
import { recordedCount } from "../../lib/transcript/counts";
import { isTakenBack } from "../../lib/transcript/session";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { memoryLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { Check } from "../ui/fields";
import { Outcome } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { WithdrawButton } from "../withdrawal/withdraw-dialog";
import { WithdrawalActions } from "../withdrawal/withdrawal-actions";
import { Verified } from "./findings";
import { Preview } from "./preview";

const COMMITS_AT_FIRST = 20;

function CommitItem({
  commit: { sessionId, archive, messages, extraction, at, lacksPrompt },
  off,
}: {
  commit: Commit;
  off: boolean;
}): JSX.Element {
  const { memories = [], skipped = [] } = extraction.state === "done" ? extraction : {};
  return (
    <li class="commit break">
      <p title={dateTime(at)}>
        <span class="dim">
          Archive {archive} · {plural(messages, "message")} ·{" "}
        </span>
        <span class={extraction.state === "failed" ? "error" : memories.length > 0 ? "ok" : ""}>
          {describeExtraction(extraction)}
        </span>
      </p>
      {lacksPrompt && <p class="warn">It holds no prompt, so the server may keep no events of it.</p>}
      {[...new Set(skipped.map(({ kind, reason }) => `Skipped by the server, of ${kind}: ${reason}`))].map((line) => (
        <p key={line} class="warn">
          {line}
        </p>
      ))}
      {extraction.state === "failed" && (
        <>
          <p class="error">{extraction.reason}</p>
          <WithdrawButton
            kind="replace"
            ids={[sessionId]}
            disabled={off}
            title="Extraction runs again only if the session is replaced"
          >
            Try again
          </WithdrawButton>
        </>
      )}
      {memories.length > 0 && (
        <ul class="plain">
          {memories.map(({ change, uri, text }) => (
            <li key={uri}>
              <details>
                <summary>
                  {change} <code>{MEMORY_SERVER.memoryLabel(uri)}</code>
                </summary>
                <pre>{text}</pre>
                <a href={memoryLink(uri)}>Open the memory</a>
              </details>
            </li>
          ))}
        </ul>
      )}
    </li>
  );
}

export function AlignmentPanel({ deliveryStatus }: { deliveryStatus: DeliveryStatus }): JSX.Element {
  const { session, link, commits, config, outbox } = deliveryStatus;
  const { id, counts } = session;
  const commands = useCommands();
  const action = useAction();
  const toggle = useAction();
  const [previewing, setPreviewing] = useState(false);
  const [allCommits, setAllCommits] = useState(false);
  const atEngine = session.read?.counted;
  const peer = peerOf(session, config);
  const off = !config.connection;
  const { agent } = agentWith(session.format);
  return (
    <section class="alignment" aria-label="Alignment">
      <dl>
        <dt>Folder</dt>
        <dd>
          <code>{session.directory || "unknown"}</code>
        </dd>
        <dt>Session id</dt>
        <dd>
          <code>{id}</code>
        </dd>
        <dt>Memory id</dt>
        <dd>
          {link && config.connection ? (
            <a href={MEMORY_SERVER.sessionPage(config.connection.url, link.memory.id)} target="_blank" rel="noreferrer">
              <code>{link.memory.id}</code>
            </a>
          ) : (
            (link?.memory.id ?? "none yet")
          )}
        </dd>
        <dt>Project in memory</dt>
        <dd>{peer ? <code>{peer}</code> : "none: not in a repository"}</dd>
        {!isFileBased(session) && (
          <>
            <dt>In {agent}</dt>
            <dd>
              {session.deletedAt ? "deleted" : atEngine ? number(atEngine.messages) : "not counted yet"}
              {!session.deletedAt && atEngine && <span class="dim"> · counted on {dateTime(atEngine.at)}</span>}
            </dd>
          </>
        )}
        <dt>Recorded</dt>
        <dd>{number(recordedCount(counts))}</dd>
        <dt>Pending</dt>
        <dd>
          {number(counts.pending)}{" "}
          {counts.pending > 0 && <span class="dim">· {whyPending(deliveryStatus, outbox.length > 0)}</span>}
        </dd>
        <dt>Committed</dt>
        <dd>
          {number(counts.committed)} {counts.committed > 0 && <span class="dim">· read back from the server</span>}
        </dd>
        <dt>{isPrivate(session, config) ? "Private" : "Not sent"}</dt>
        <dd>{number(counts.local)}</dd>
      </dl>
      <div class="stack">
        <div class="row wrap">
          <ActionButton
            action={action}
            disabled={off}
            work={() => commands.verify(id)}
            title={`Read ${isFileBased(session) ? "" : `${agent} and `}the memory server afresh`}
          >
            Verify
          </ActionButton>
          <ActionButton
            action={action}
            disabled={off}
            work={() => commands.repair(id)}
            title="Verify, then send what is missing"
          >
            Repair
          </ActionButton>
          <button type="button" onClick={() => setPreviewing(true)}>
            Preview
          </button>
        </div>
        {off && (
          <PageLink page="options" hash="#memory">
            Connect a memory server
          </PageLink>
        )}
        {action.busy && (
          <p class="dim" role="status">
            Reading…
          </p>
        )}
        <Outcome action={action} done={link ? undefined : "The memory server has nothing of this session yet."} />
        {link && <Verified link={link} />}
        {isProgramSession(session, config) ? (
          <p class="dim">A program started this session for its own ends, so it is never sent.</p>
        ) : exclusionOf(session, config) ? (
          <p class="dim">
            This project is{" "}
            <PageLink page="options" hash="#privacy">
              private
            </PageLink>
            .
          </p>
        ) : (
          !isTakenBack(session) && (
            <Check checked={!!session.keepLocal} onChange={(keep) => toggle.run(() => commands.keepLocal(id, keep))}>
              Keep this session local
            </Check>
          )
        )}
        <Outcome action={toggle} />
        <WithdrawalActions deliveryStatus={deliveryStatus} />
        {counts.sendable > 0 && (
          <div class="row wrap">
            <ActionButton
              disabled={off}
              work={() => commands.choose(id, "send")}
              title="They were not sent only because they are older, imported, or a subagent's"
            >
              Send {plural(counts.sendable, "earlier message")}
            </ActionButton>
          </div>
        )}
        <ol class="plain" aria-label="Commits">
          {commits
            .slice(allCommits ? 0 : -COMMITS_AT_FIRST)
            .reverse()
            .map((commit) => (
              <CommitItem key={`${commit.memory.id}/${commit.archive}`} commit={commit} off={off} />
            ))}
        </ol>
        {!allCommits && commits.length > COMMITS_AT_FIRST && (
          <button type="button" onClick={() => setAllCommits(true)}>
            Show all {commits.length} commits
          </button>
        )}
      </div>
      {previewing && <Preview id={id} onClose={() => setPreviewing(false)} />}
    </section>
  );
}
