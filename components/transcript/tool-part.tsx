import type { JSX } from "preact";
import { textField } from "../../lib/connection/fields";
import { ansi, diffLines } from "../../lib/format/terminal";
import { duration } from "../../lib/format/units";
import { textOfPart } from "../../lib/search/searchable";
import type { PartData } from "../../lib/sources/opencode-1/shapes";
import {
  questionsOf,
  todosOf,
  toolDiff,
  toolDuration,
  toolInput,
  toolTitle,
} from "../../lib/sources/opencode-1/tool-call";
import { toSessionId } from "../../lib/transcript/ids";
import { isFinished, toolFailure, toolOutput } from "../../lib/transcript/parts";
import { sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/notice";
import { Block, Code, Disclosure } from "./blocks";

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
      <Disclosure class={failure ? "tool failed" : "tool"} summary={summary} text={() => textOfPart(data)}>
        {inside}
      </Disclosure>
      <Glance data={data} />
    </>
  );
}
