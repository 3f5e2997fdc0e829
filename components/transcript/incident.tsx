import type { JSX } from "preact";
import { number } from "../../lib/format/units";
import type { Incident } from "../../lib/transcript/incident";
import { Notice } from "../ui/notice";
import { Disclosure, Verbatim } from "./pieces";

export function IncidentView({ incident: { kind, text, count, answer } }: { incident: Incident }): JSX.Element | null {
  const times = count > 1 ? ` ${number(count)} times` : "";
  if (kind === "retry")
    return (
      <Notice tone="warn">
        <p>
          Retried{times}: <span data-text>{text}</span>
        </p>
      </Notice>
    );
  if (kind === "error")
    return (
      <Notice tone="warn">
        <p class="verbatim">
          <span data-text>{text.slice(0, 2000)}</span>
          {times && ` (${times.trim()})`}
        </p>
      </Notice>
    );
  if (kind === "permission")
    return (
      <Notice tone="info">
        <p>
          <strong>Permission:</strong> <code data-text>{text}</code> ·{" "}
          {answer ? `answered “${answer}”` : "not answered"}
        </p>
      </Notice>
    );
  if (kind === "unknown") {
    const summary = (
      <>
        <strong class="tag">Unknown event{times}</strong>
        <span class="grow clip">{text.slice(0, 200)}</span>
      </>
    );
    return (
      <Disclosure class="aside" summary={summary} pieces={() => [text]}>
        {() => <Verbatim text={text} />}
      </Disclosure>
    );
  }
  return null;
}
