// A period's summary as Markdown. It is made to be shared, so it names nothing private and masks secrets.

import { oneLine } from "../../format/export-markdown";
import { plural } from "../../format/plural";
import { projectName } from "../../format/project-name";
import { titleOfMemory } from "../../memories/model/memory";
import { isPrivate, whyPrivacyIsUnresolved } from "../../privacy/local";
import type { Masker } from "../../privacy/mask";
import { maskSession } from "../../privacy/mask-export";
import { exclusionOf } from "../../privacy/projects";
import type { Config } from "../../settings/settings";
import type { SessionId } from "../../transcript/ids";
import { isFork, type Session, titleOf } from "../../transcript/session";
import { withoutPrivate } from "../../transcript/tagged-spans";
import { formatCost, hasCost } from "../../usage/format-cost";
import { createProjectFolderLookup } from "../../usage/places";
import { type RecurringFailure, recurringFailures } from "./recurring-failures";
import { type Activity, overallActivity, type PeriodRecords, type ProjectActivity, summariseProjects } from "./summary";

const MAX_FAILURES = 10;
const MAX_SESSIONS_PER_FAILURE = 5;

const joinFigures = (figures: (string | false)[]): string => figures.filter(Boolean).join(" · ");

const figuresOf = ({ turns, files, usage }: Activity): (string | false)[] => [
  turns > 0 && plural(turns, "turn"),
  files.size > 0 && `${plural(files.size, "file")} changed`,
  hasCost(usage) && formatCost(usage),
];

/** A session is not named while it is unknown whether a privacy rule covers it. */
const isShareable = (session: Session, config: Config): boolean =>
  !isPrivate(session, config) && !session.deletedAt && !whyPrivacyIsUnresolved(session, config);

/** The recurring failures of the sessions that may be named. `records.sessions` must include those sessions. */
export const failuresToReport = ({ totals, sessions }: PeriodRecords, config: Config): RecurringFailure[] =>
  recurringFailures(totals, (id) => {
    const session = sessions.get(id);
    return !!session && isShareable(session, config);
  }).slice(0, MAX_FAILURES);

interface ReportContent {
  heading: string;
  records: PeriodRecords;
  /** Each line must come from an output that was masked whole. */
  failures: RecurringFailure[];
}

export function writeReport({ heading, records, failures }: ReportContent, config: Config, masker: Masker): string {
  const safe = (text: string): string => oneLine(masker.text(withoutPrivate(text)));
  const nameOf = (session: Session): string =>
    `${safe(titleOf(maskSession(masker, session))) || "Untitled session"}${isFork(session) ? " (fork)" : ""}`;
  function shareable(id: SessionId | undefined): Session | undefined {
    const session = id && records.sessions.get(id);
    return session && isShareable(session, config) ? session : undefined;
  }

  function ofProject(project: ProjectActivity): string[] {
    const sessions = project.sessions.filter(({ session }) => shareable(session.id)).reverse();
    const unnamed = project.sessionCount - sessions.length;
    const learned = [...project.learned.values()].filter(
      ({ change, origin }) => change !== "deleted" && shareable(origin?.sessionId),
    );
    return [
      `## ${safe(projectName(project.home))}`,
      joinFigures([plural(project.sessionCount, "session"), ...figuresOf(project)]),
      [
        ...sessions.map((own) => `- ${joinFigures([`**${nameOf(own.session)}**`, ...figuresOf(own)])}`),
        ...(unnamed > 0 ? [`- ${plural(unnamed, "other session")}`] : []),
      ].join("\n"),
      learned.length > 0 ? "Learned:" : "",
      learned.map((change) => `- ${safe(titleOfMemory({ ...change, text: masker.text(change.text) }))}`).join("\n"),
    ];
  }

  const totals = records.totals.filter(
    ({ place: [directory, projectId] }) => !exclusionOf({ directory, about: { projectId } }, config),
  );
  const active = summariseProjects({ ...records, totals }, createProjectFolderLookup(config)).filter(
    ({ sessionCount }) => sessionCount > 0,
  );
  const projects = active.filter(({ sessions }) => sessions.some(({ session }) => shareable(session.id)));
  const { sessions, turns, files, usage } = overallActivity(projects);
  const failureItems = failures.map(({ line, times, sessions: met }) => {
    const names = met
      .slice(0, MAX_SESSIONS_PER_FAILURE)
      .flatMap(({ id }) => shareable(id) ?? [])
      .map(nameOf);
    const more = met.length > names.length ? [`${met.length - names.length} more`] : [];
    return `- ${safe(line)} (${plural(times, "time")}, in: ${[...names, ...more].join("; ")})`;
  });
  const paragraphs = [
    `# ${heading}`,
    joinFigures([
      plural(sessions, "session"),
      plural(turns, "turn"),
      `${plural(files, "file")} changed`,
      hasCost(usage) && formatCost(usage),
    ]),
    ...projects.flatMap(ofProject),
    ...(failures.length > 0 ? ["## Recurring failures", failureItems.join("\n")] : []),
    totals.length < records.totals.length || projects.length < active.length ? "Private projects are left out." : "",
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
