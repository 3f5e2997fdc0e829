import type { JSX } from "preact";
import { callDiff, callInput, callTitle, callTrouble } from "../../lib/format/shown";
import { ansi, diffLines } from "../../lib/format/terminal";
import { duration } from "../../lib/format/units";
import { textOfCall } from "../../lib/search/searchable";
import type { ToolCall } from "../../lib/transcript/blocks";
import { sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/notice";
import { Code, Disclosure, TextBox } from "./pieces";

const TODO_SIGNS = new Map([
  ["completed", "☑"],
  ["in_progress", "▶"],
  ["cancelled", "☒"],
]);

/** What is worth seeing without opening the call. */
function Glance({ call: { todos, questions, subagent } }: { call: ToolCall }): JSX.Element {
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
      {questions.map(({ question, options, answers }, i) => (
        <Notice key={i} tone="info">
          <p>
            <strong>Question:</strong> {question} <span class="dim">{options.join(" / ")}</span>
          </p>
          <p>{answers.length > 0 ? `Answered: ${answers.join(", ")}` : "Not answered"}</p>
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
  /** Its message is still being written. */
  live: boolean;
  /** Show only what the model still sees. */
  asModel: boolean;
}

function OutcomeTag({ call, live }: Pick<ToolCallProps, "call" | "live">): JSX.Element {
  switch (call.outcome) {
    case "ok":
      return (
        <span class="tag ok">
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
      const tone = call.failure ? "error" : "warn";
      return (
        <span class={`tag ${tone}`}>
          <Icon name={tone} />
          {callTrouble(call)}
        </span>
      );
    }
  }
}

export function ToolCallView({ call, live, asModel }: ToolCallProps): JSX.Element {
  const { name, pruned, durationMs, failure, exitCode } = call;
  const summary = (
    <>
      <strong>{name}</strong>
      <code class="grow clip dim">{callTitle(call)}</code>
      {pruned && <span class="chip">output pruned</span>}
      {durationMs !== undefined && <span class="tag dim">{duration(durationMs)}</span>}
      <OutcomeTag call={call} live={live} />
    </>
  );
  function inside(): JSX.Element {
    const diff = callDiff(call);
    const output = pruned && asModel ? "The model no longer sees this output." : call.output;
    return (
      <>
        {diff && <TextBox text={diff} render={diffLines} />}
        <span class="dim">Input</span>
        <Code text={callInput(call)} language="json" />
        {output && <span class="dim">{failure && exitCode === undefined ? "Error" : "Output"}</span>}
        {output && <TextBox text={output} render={ansi} />}
      </>
    );
  }
  return (
    <>
      <Disclosure class={failure ? "tool failed" : "tool"} summary={summary} text={() => textOfCall(call)}>
        {inside}
      </Disclosure>
      <Glance call={call} />
    </>
  );
}
