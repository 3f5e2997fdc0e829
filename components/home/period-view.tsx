// A day, a week or a month of work.

import type { JSX } from "preact";
import { describePeriod, PERIODS, type Period, periodAround } from "../../lib/activity/model/periods";
import { overallActivity } from "../../lib/activity/model/summary";
import type { PeriodSummary } from "../../lib/activity/read-period";
import { number } from "../../lib/format/units";
import { addDays, dayOf, isDay } from "../../lib/usage/days";
import { useAction } from "../../lib/view/action";
import { useLast, useNow } from "../../lib/view/live";
import { homeLink, pageLink, replaceRoute } from "../../lib/view/routes";
import { useMaskedText } from "../data/use-markdown-export";
import { ActionButton, IconButton } from "../ui/buttons";
import { DayField } from "../ui/day-field";
import { Icon } from "../ui/icon";
import { Outcome } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { Segments } from "../ui/segments";
import { Tiles } from "../ui/tiles";
import { CatchingUp } from "../usage/catching-up";
import { Money } from "../usage/money";
import { ActivityChart } from "./activity-chart";
import { Failures } from "./failures";
import { Projects } from "./projects";
import { usePeriodSummary } from "./use-period-summary";

const NAMES: Record<Period, { button: string; present: string; previous: string }> = {
  day: { button: "Day", present: "Today", previous: "Yesterday" },
  week: { button: "Week", present: "This week", previous: "Last week" },
  month: { button: "Month", present: "This month", previous: "Last month" },
};

function headingOf({ range, period }: PeriodSummary, today: string): string {
  const { first } = periodAround(today, period);
  if (range.first === first) return NAMES[period].present;
  return range.last === addDays(first, -1) ? NAMES[period].previous : describePeriod(range, period);
}

function CopyReport({ summary: { range, period } }: { summary: PeriodSummary }): JSX.Element {
  const inWorker = useMaskedText();
  const action = useAction();
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(await inWorker((files, secrets) => files.readReport(range, period, secrets)));
  }
  return (
    <>
      <Outcome action={action} done="Copied" />
      <ActionButton action={action} work={copy} title="Masks secrets, and names no private project or session">
        <Icon name="copy" /> Copy as Markdown
      </ActionButton>
    </>
  );
}

function Work({ summary }: { summary: PeriodSummary }): JSX.Element {
  const { sessions, turns, files, memories, usage } = overallActivity(summary.projects);
  const figures = {
    Sessions: number(sessions),
    Turns: number(turns),
    "Files changed": number(files),
    "Memories changed": number(memories),
    Cost: <Money usage={usage} />,
  };
  return (
    <>
      <div class="stack card overall">
        <Tiles figures={figures} />
        <ActivityChart summary={summary} />
      </div>
      <div class="panes">
        <Projects projects={summary.projects} range={summary.range} />
        <Failures failures={summary.failures} sessions={summary.sessions} />
      </div>
    </>
  );
}

const NothingYet = (): JSX.Element => (
  <div class="card empty">
    <p>Your sessions, changed files, costs and memories will be summed up here.</p>
    <div class="row wrap">
      <a class="button" href={pageLink("import")}>
        Import transcripts
      </a>
      <PageLink class="button" page="options" hash="#history">
        Import from OpenCode
      </PageLink>
    </div>
  </div>
);

/** `asked` is the day in the URL, if there is one. */
export function PeriodView({ asked, period }: { asked: string; period: Period }): JSX.Element | null {
  const today = dayOf(useNow());
  const chosen = isDay(asked) ? asked : undefined;
  const summary = useLast(usePeriodSummary(chosen, today, period));
  if (!summary) return null;
  const { day, range, projects, before, isCatchingUp } = summary;
  const after = summary.after ?? (range.last < today ? today : undefined);
  const hasWork = projects.length > 0;
  if (!hasWork && !before && !summary.after && !isCatchingUp) return <NothingYet />;
  const go = (to: string | undefined): void => void (location.hash = homeLink(to, period));
  return (
    <section class="stack digest" aria-label="Digest" data-day={day}>
      <div class="row wrap">
        <h2 class="grow" title={describePeriod(range, summary.period)}>
          {headingOf(summary, today)}
        </h2>
        {hasWork && <CopyReport key={JSON.stringify(range)} summary={summary} />}
        <Segments
          label="Period"
          options={PERIODS}
          value={period}
          nameOf={(option) => NAMES[option].button}
          onChange={(next) => void (location.hash = homeLink(chosen, next))}
        />
        <span class="row stepper">
          <IconButton icon="left" label={`Earlier ${period}`} disabled={!before} onClick={() => go(before)} />
          <DayField
            label="Date"
            value={chosen ?? day}
            onChange={(typed) => typed && replaceRoute(homeLink(typed, period), false)}
          />
          <IconButton icon="right" label={`Later ${period}`} disabled={!after} onClick={() => go(after)} />
        </span>
      </div>
      {isCatchingUp && <CatchingUp />}
      {hasWork && <Work summary={summary} />}
      {!hasWork && !isCatchingUp && (
        <p class="card empty">
          No session was active {summary.period === "day" ? "on this day" : `in this ${summary.period}`}.
          <a href={homeLink(undefined, period)}>Go to the latest {period}</a>
        </p>
      )}
    </section>
  );
}
