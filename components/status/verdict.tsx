import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { activeAlerts } from "../../lib/status/alerts/list";
import { untestedNote } from "../../lib/status/engines";
import { firstSteps } from "../../lib/status/first-steps";
import type { Overview } from "../../lib/status/overview";
import { verdictAttribute } from "../../lib/status/problem";
import { problemsOf, verdictOf } from "../../lib/status/verdict";
import { AdviceNotice } from "../ui/notice";
import { FirstSteps } from "./first-steps";
import { NeedsYou } from "./needs-you";
import { RemedyButton } from "./remedy-button";
import "./status.css";
import { UnfinishedNotice } from "./unfinished";

export function VerdictNotice({ overview }: { overview: Overview }): JSX.Element {
  const [problems, alerts, steps] = [problemsOf(overview), activeAlerts(overview), firstSteps(overview)];
  const verdict = verdictOf(overview, problems);
  // A problem that the alerts or the first steps already show is not repeated here.
  const listed = new Set(
    [...alerts, ...steps.flatMap(({ done, todo }) => (done ? [] : todo))].map(({ sentence }) => sentence),
  );
  const shown = [verdict, ...problems].find(({ sentence }) => !listed.has(sentence));
  const notes = new Set(overview.engines.flatMap((engine) => (engine.state === "ok" && untestedNote(engine)) || []));
  const root = useRef<HTMLDivElement>(null);
  return (
    <div ref={root} class="verdict stack" data-verdict={verdictAttribute(verdict)} tabIndex={-1}>
      {shown && (
        <AdviceNotice tone={shown.level} advice={shown}>
          {shown.remedy && <RemedyButton remedy={shown.remedy} />}
        </AdviceNotice>
      )}
      <NeedsYou alerts={alerts} onDismissing={() => root.current?.focus()} />
      <p class="unseen" aria-live="polite">
        {alerts.length > 0 && `${plural(alerts.length, "thing needs", "things need")} you`}
      </p>
      <FirstSteps steps={steps} />
      <UnfinishedNotice />
      {[...notes].map((note) => (
        <p key={note} class="dim">
          {note}
        </p>
      ))}
    </div>
  );
}
