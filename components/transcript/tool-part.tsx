import type { JSX } from "preact";
import { type PartData, textField } from "../../lib/core/engine-data";
import { toSessionId } from "../../lib/core/ids";
import { isFinished, toolFailure, toolOutput } from "../../lib/core/parts";
import { textOfPart } from "../../lib/format/searchable";
import { ansi, diffLines } from "../../lib/format/terminal";
import { questionsOf, todosOf, toolDiff, toolDuration, toolInput, toolTitle } from "../../lib/format/tool-call";
import { duration } from "../../lib/format/units";
import { sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/notice";
import { Block, Code, Fold } from "./blocks";

const TODO_SIGNS = new Map([
  ["completed", "☑"],
  ["in_progress", "▶"],
  ["cancelled", "☒"],
]);

/** What is worth seeing without opening the call. */
function Glance({ data }: { data: PartData }): JSX.Element {
  const todos = todosOf(data);
  const child = toSessionId(data.tool === "task" ? textField(data.state, "metadata", "sessionId") : undefined);
  return (
    <>
      {todos.length > 0 && (
        <ul class="plain todos" aria-label="To-do list">
          {todos.map(({ content, status }, i) => (
            <li key={i}>
              <span role="img" aria-label={status}>
                {TODO_SIGNS.get(status) ?? "☐"}
              </span>{" "}
              <span class={status === "completed" || status === "in_progress" ? status : ""}>{content}</span>
            </li>
          ))}
        </ul>
      )}
      {questionsOf(data).map(({ question, options, answers }, i) => (
        <Notice key={i} tone="info">
          <p>
            <strong>Question:</strong> {question} <span class="dim">{options.join(" / ")}</span>
          </p>
          <p>{answers.length > 0 ? `Answered: ${answers.join(", ")}` : "Not answered"}</p>
        </Notice>
      ))}
      {child && (
        <p>
          <a href={sessionLink(child)}>Open the subagent's session</a>
        </p>
      )}
    </>
  );
}

interface ToolPartProps {
  data: PartData;
  /** Its message is still being written. */
  live: boolean;
  /** Show only what the model still sees. */
  asModel: boolean;
}

export function ToolPart({ data, live, asModel }: ToolPartProps): JSX.Element {
  const failure = toolFailure(data);
  const ms = toolDuration(data);
  const pruned = data.state?.time?.compacted != null;
  const summary = (
    <>
      <strong>{data.tool}</strong>
      <code class="grow clip dim">{toolTitle(data)}</code>
      {pruned && <span class="chip">output pruned</span>}
      {ms !== undefined && <span class="tag dim">{duration(ms)}</span>}
      {failure ? (
        <span class="tag error">
          <Icon name="error" />
          {failure.startsWith("exit ") ? failure : "failed"}
        </span>
      ) : isFinished(data) ? (
        <span class="tag ok">
          <Icon name="ok" />
          <span class="unseen">done</span>
        </span>
      ) : (
        <span class="tag warn">
          <Icon name="pending" />
          {live ? "running" : "never finished"}
        </span>
      )}
    </>
  );
  function inside(): JSX.Element {
    const diff = toolDiff(data);
    const output = pruned && asModel ? "The model no longer sees this output." : toolOutput(data);
    return (
      <>
        {diff && <Block text={diff} render={diffLines} />}
        <span class="dim">Input</span>
        <Code text={toolInput(data)} language="json" />
        {output && <span class="dim">{data.state?.status === "error" ? "Error" : "Output"}</span>}
        {output && <Block text={output} render={ansi} />}
      </>
    );
  }
  return (
    <>
      <Fold class={failure ? "tool failed" : "tool"} summary={summary} text={() => textOfPart(data)}>
        {inside}
      </Fold>
      <Glance data={data} />
    </>
  );
}
