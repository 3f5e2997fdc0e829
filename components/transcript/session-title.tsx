import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { MAX_NAME_LENGTH, type Session, titleOf } from "../../lib/transcript/session";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { IconButton } from "../ui/buttons";
import { Form } from "../ui/fields";
import { Outcome } from "../ui/notice";

function RenameForm({ session, onEnd }: { session: Session; onEnd: () => void }): JSX.Element {
  const [commands, action] = [useCommands(), useAction()];
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(titleOf(session));
  const agentsTitle = titleOf({ ...session, name: undefined });
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  // An unchanged title is not stored as a name, so that it still follows the agent's.
  const save = (): Promise<void> => commands.rename(session.id, typed === agentsTitle ? "" : typed).then(onEnd);
  return (
    <Form action={action} work={save}>
      <div class="row">
        <input
          ref={field}
          class="grow"
          aria-label="Name of the session"
          dir="auto"
          maxLength={MAX_NAME_LENGTH}
          placeholder={agentsTitle}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && onEnd()}
        />
        <button type="submit" class="primary" aria-busy={action.busy}>
          Save
        </button>
        <button type="button" onClick={onEnd}>
          Cancel
        </button>
        <Outcome action={action} />
      </div>
    </Form>
  );
}

/** A session's title, which the user can replace with a name of their own. */
export function SessionTitle({ session }: { session: Session }): JSX.Element {
  const [isRenaming, setIsRenaming] = useState<boolean>();
  const shown = useRef<HTMLDivElement>(null);
  // The form had the focus and has closed, so the focus is moved back.
  useLayoutEffect(() => void (isRenaming === false && shown.current?.querySelector("button")?.focus()), [isRenaming]);
  if (isRenaming) return <RenameForm session={session} onEnd={() => setIsRenaming(false)} />;
  return (
    <div class="row" ref={shown}>
      <h2 class="clip" dir="auto" title={titleOf(session)}>
        {titleOf(session)}
      </h2>
      <IconButton icon="edit" label="Rename" onClick={() => setIsRenaming(true)} />
    </div>
  );
}
