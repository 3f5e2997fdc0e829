import type { JSX } from "preact";
import { statusSummary } from "../../lib/status/summary";
import { pageLink } from "../../lib/view/routes";
import { useOverview } from "../../lib/view/status";
import { Icon } from "../ui/icon";
import { PageLink } from "../ui/page-link";

/** The status in a few words. It leads to Home, which has the whole of it. */
export function StatusLink(): JSX.Element | null {
  const overview = useOverview();
  if (!overview) return null;
  const { level, label, sentence } = statusSummary(overview);
  return (
    <PageLink class="button quiet" page="sessions" hash={pageLink("home")} title={sentence} data-tone={level}>
      <Icon name={level} />
      <span class="clip">{label}</span>
    </PageLink>
  );
}
