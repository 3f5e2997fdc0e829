// What can be done with several sessions at once.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { number } from "../../lib/format/units";
import type { SessionId } from "../../lib/transcript/ids";
import type { Session } from "../../lib/transcript/session";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { DeleteButton } from "../data/delete-button";
import { ExportButton } from "../data/export-button";
import { ActionButton } from "../ui/buttons";
import { Check } from "../ui/fields";
import { Outcome } from "../ui/notice";
import { ProgressBar } from "../ui/progress-bar";
import { DeletionNotice } from "./deletion-notice";

const BATCH_SIZE = 25;

interface ListActionsProps {
  listed: Session[];
  selected: ReadonlySet<SessionId>;
  connected: boolean;
  onSelect: (ids: SessionId[]) => void;
}

/** A session that a filter or a fold hides is never included in the selection. */
export function ListActions({ listed, selected, connected, onSelect }: ListActionsProps): JSX.Element {
  const commands = useCommands();
  const action = useAction();
  const [progress, setProgress] = useState<{ label: string; done: number; total: number }>();
  const chosen = listed.filter(({ id }) => selected.has(id));
  const allAre = (has: (session: Session) => unknown): boolean => chosen.length > 0 && chosen.every(has);
  const [starred, local] = [allAre((session) => session.starred), allAre((session) => session.keepLocal)];
  function button(label: string, work: (ids: SessionId[]) => Promise<unknown>, possible = true): JSX.Element {
    async function forEach(): Promise<void> {
      const total = chosen.length;
      for (let done = 0; done < total; done += BATCH_SIZE) {
        setProgress({ label, done, total });
        await work(chosen.slice(done, done + BATCH_SIZE).map(({ id }) => id));
      }
    }
    return (
      <ActionButton action={action} disabled={chosen.length === 0 || !possible} work={forEach}>
        {label}
      </ActionButton>
    );
  }
  return (
    <div class="row wrap">
      <div class="row">
        <Check
          checked={chosen.length > 0 && chosen.length === listed.length}
          onChange={(all) => onSelect(all ? listed.map(({ id }) => id) : [])}
        >
          All listed
        </Check>
        <span class="tag dim" role="status">
          {number(chosen.length)} selected
        </span>
        {chosen.length > 0 && (
          <ExportButton label="Export the selected sessions" ids={() => chosen.map(({ id }) => id)} />
        )}
        <DeleteButton label="Delete the selected sessions" sessions={chosen} connected={connected} />
      </div>
      <div class="row wrap">
        {button(starred ? "Unstar" : "Star", (ids) => Promise.all(ids.map((id) => commands.star(id, !starred))))}
        {button(local ? "Stop keeping local" : "Keep local", (ids) => commands.keepLocal(ids, !local))}
        {button("Flush", (ids) => Promise.all(ids.map((id) => commands.flush(id))), connected)}
        {action.busy && progress && progress.total > BATCH_SIZE && <ProgressBar {...progress} />}
        <Outcome action={action} done="Done" />
      </div>
      <DeletionNotice />
    </div>
  );
}
