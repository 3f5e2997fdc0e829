import type { JSX } from "preact";
import { dateTime } from "../../lib/format/units";
import { useCommands } from "../../lib/view/app";
import { useUnfinished } from "../data/use-unfinished";
import { ActionButton } from "../ui/buttons";
import { Notice } from "../ui/notice";
import { PageLink } from "../ui/page-link";

export function UnfinishedNotice(): JSX.Element | null {
  const commands = useCommands();
  const unfinished = useUnfinished();
  if (!unfinished) return null;
  const { restoreBegan, files } = unfinished;
  return (
    <Notice tone="warn" live>
      {restoreBegan && (
        <p>
          The restore of {dateTime(restoreBegan)} was cut short. To finish it,{" "}
          <PageLink page="options" hash="#data">
            restore the same backup again
          </PageLink>
          . Nothing is doubled.
        </p>
      )}
      {files.length > 0 && (
        <p class="break">
          The import of {files.join(", ")} was cut short. To finish it,{" "}
          <PageLink page="sessions" hash="#/import">
            import again
          </PageLink>
          . Nothing is doubled.
        </p>
      )}
      <div>
        <ActionButton work={() => commands.dismissUnfinished()}>Dismiss</ActionButton>
      </div>
    </Notice>
  );
}
