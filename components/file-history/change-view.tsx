import type { JSX } from "preact";
import { diffOfEdit } from "../../lib/format/call-sections";
import { projectName } from "../../lib/format/project-name";
import { diffLines } from "../../lib/format/terminal";
import { dateTime } from "../../lib/format/units";
import { readChangeContext } from "../../lib/search/file-history/change-context";
import type { FileHistory, PathChange } from "../../lib/search/file-history/read-history";
import { agentWith } from "../../lib/sources/agents";
import { titleOf } from "../../lib/transcript/session";
import { useRead } from "../../lib/view/read";
import { sessionLink } from "../../lib/view/routes";
import { TextBox } from "../transcript/pieces";
import { LineCounts } from "../transcript/tool-call";
import { Icon } from "../ui/icon";

export function ChangeView({ history, change }: { history: FileHistory; change: PathChange }): JSX.Element {
  const { session, topSession, message, worktree, isCertain, edits, commands, mark } = change;
  const { prompt, commit } = useRead((db) => readChangeContext(db, history, change), [change]) ?? {};
  const origin = [agentWith(message.format).agent, session.about?.branch, worktree && `in ${projectName(worktree)}`];
  return (
    <li class="stack" data-change={isCertain ? "certain" : "possible"}>
      <div class="row wrap heading">
        <a class="clip" href={sessionLink(session.id, message.id)}>
          <bdi>{titleOf(session)}</bdi>
        </a>
        {!isCertain && (
          <span class="chip" title="A command named the file. The transcript does not show whether it changed it.">
            possible change
          </span>
        )}
        {mark && <span class="chip">{mark}</span>}
        <span class="grow clip dim" title={worktree}>
          {origin.filter(Boolean).join(" · ")}
        </span>
        {topSession !== session.id && <a href={sessionLink(topSession)}>Parent session</a>}
        <LineCounts edits={edits} />
        <time class="tag dim">{dateTime(message.created)}</time>
      </div>
      {prompt && (
        <p class="clip" dir="auto" title={prompt}>
          <span class="dim">Asked:</span> {prompt}
        </p>
      )}
      {edits.map((edit, i) => (
        <TextBox key={i} text={diffOfEdit(edit)} render={diffLines} />
      ))}
      {commands.map((command, i) => (
        <TextBox key={i} text={command} />
      ))}
      {isCertain && edits.length === 0 && <p class="dim">The agent kept no diff, as when a command changes a file.</p>}
      {commit && (
        <p class="row" data-commit={commit.hash}>
          <Icon name="commit" />
          <span class="tag dim">Then committed as</span>
          <a class="clip" href={sessionLink(commit.sessionId, commit.messageId)}>
            <code>{commit.hash.slice(0, 12)}</code> <bdi>{commit.subject}</bdi>
          </a>
        </p>
      )}
    </li>
  );
}
