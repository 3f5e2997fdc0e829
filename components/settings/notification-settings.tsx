import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { LABELS } from "../../lib/settings/labels";
import { useAction } from "../../lib/view/action";
import { useApp } from "../../lib/view/app";
import { Check } from "../ui/fields";
import { Outcome } from "../ui/notice";

export function NotificationSettings({ notify }: { notify: boolean }): JSX.Element {
  const { commands, mayNotify, requestNotifications } = useApp();
  const action = useAction();
  // The setting can be on without the permission: it may come from a backup, or the permission may have been revoked.
  const [allowed, setAllowed] = useState(true);
  useEffect(() => void mayNotify().then(setAllowed, console.error), [mayNotify, action.busy]);

  async function change(on: boolean): Promise<void> {
    if (on && !(await requestNotifications())) throw new Error("The browser did not allow notifications.");
    await commands.saveSettings({ notify: on });
  }

  return (
    <>
      <Check checked={notify && allowed} onChange={(on) => action.run(() => change(on))}>
        {LABELS.notify}
      </Check>
      <p class="dim">It shows the session's title and what it waits for, with secrets masked.</p>
      <Outcome action={action} />
    </>
  );
}
