import type { JSX } from "preact";
import { countLines, diffOfEdit } from "../../lib/format/call-sections";
import { callTitle, describeCallFailure } from "../../lib/format/shown";
import { duration, shortPath } from "../../lib/format/units";
import { piecesInCall } from "../../lib/search/searchable";
import type { Edit, ToolCall } from "../../lib/transcript/blocks";
import { relativePath } from "../../lib/transcript/files";
import { sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { lazy } from "../ui/lazy";
import { Notice } from "../ui/notice";
import { AttachmentView, Disclosure } from "./pieces";

const CallInside = lazy(async () => (await import("./call-inside")).CallInside);

const TODO_SIGNS = new Map([
  ["completed", "☑"],
  ["in_progress", "▶"],
  ["cancelled", "☒"],
]);

/** The parts of a call that are shown without expanding it. */
function CallHighlights({ call: { todos, questions, subagent, attachments } }: { call: ToolCall }): JSX.Element {
  return (
    <>
      {attachments.map((attachment, i) => (
        <AttachmentView key={i} attachment={attachment} />
      ))}
      {todos.length > 0 && (
        <ul class="plain todos" aria-label="To-do list">
          {todos.map(({ content, status }, i) => (
            <li key={i}>
              <span role="img" aria-label={status}>
                {TODO_SIGNS.get(status) ?? "☐"}
              </span>{" "}
              <span class={status === "completed" || status === "in_progress" ? status : ""} data-text>
                {content}
              </span>
            </li>
          ))}
        </ul>
      )}
      {questions.map(({ question, options, answers }, i) => (
        <Notice key={i} tone="info">
          <p>
            <strong>Question:</strong> <bdi data-text>{question}</bdi>{" "}
            <span class="dim" data-text>
              {options.join(" / ")}
            </span>
          </p>
          <p>
            {answers.length > 0 ? "Answered: " : "Not answered"}
            <bdi data-text>{answers.join(", ")}</bdi>
          </p>
        </Notice>
      ))}
      {subagent && (
        <p>
          <a href={sessionLink(subagent)}>Open the subagent's session</a>
        </p>
      )}
    </>
  );
}

interface ToolCallProps {
  call: ToolCall;
  /** The call's message is still being written. */
  live: boolean;
  /** The session's folder. */
  folder: string;
}

function OutcomeTag({ call, live }: Pick<ToolCallProps, "call" | "live">): JSX.Element {
  switch (call.outcome) {
    case "ok":
      return (
        <span class="tag dim">
          <Icon name="ok" />
          <span class="unseen">done</span>
        </span>
      );
    case "waiting":
      return (
        <span class="tag warn">
          <Icon name="pending" />
          {live ? "running" : "never finished"}
        </span>
      );
    default: {
      return (
        <span class="tag warn">
          <Icon name={call.outcome === "failed" ? "error" : "warn"} />
          {describeCallFailure(call)}
        </span>
      );
    }
  }
}

export function LineCounts({ edits }: { edits: readonly Edit[] }): JSX.Element | null {
  const { added, removed } = countLines(edits.map(diffOfEdit).join("\n"));
  if (added + removed === 0) return null;
  return (
    <span class="tag figure">
      <span class="ok">+{added}</span>
      <span class="error">−{removed}</span>
    </span>
  );
}

export function ToolCallView({ call, live, folder }: ToolCallProps): JSX.Element {
  const { name, pruned, durationMs, outcome, files, edits } = call;
  const [file] = files.length === 1 ? files : [];
  const summary = (
    <>
      <strong data-text>{name}</strong>
      <code class="grow clip dim" title={file}>
        {file ? shortPath(relativePath(folder, file)) : callTitle(call)}
      </code>
      {outcome === "ok" && <LineCounts edits={edits} />}
      {pruned && <span class="chip">output pruned</span>}
      {durationMs !== undefined && <span class="tag dim">{duration(durationMs)}</span>}
      <OutcomeTag call={call} live={live} />
    </>
  );
  return (
    <>
      <Disclosure
        class={outcome === "failed" ? "tool failed" : "tool"}
        summary={summary}
        pieces={() => piecesInCall(call)}
      >
        {() => <CallInside call={call} />}
      </Disclosure>
      <CallHighlights call={call} />
    </>
  );
}
