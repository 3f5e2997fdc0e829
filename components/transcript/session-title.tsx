import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import * as v from "valibot";
import { MAX_NAME_LENGTH, type Session, titleOf } from "../../lib/transcript/session";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { useTabState } from "../../lib/view/stored-state";
import { IconButton } from "../ui/buttons";
import { Form } from "../ui/fields";
import { Outcome } from "../ui/notice";

interface RenameFormProps {
  session: Session;
  typed: string;
  onTyped: (typed: string) => void;
  onEnd: () => void;
}

function RenameForm({ session, typed, onTyped, onEnd }: RenameFormProps): JSX.Element {
  const [commands, action] = [useCommands(), useAction()];
  const field = useRef<HTMLInputElement>(null);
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
          onInput={(event) => onTyped(event.currentTarget.value)}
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
  const [typed, setTyped] = useTabState(`name of ${session.id}`, v.optional(v.string()), undefined);
  const [endings, setEndings] = useState(0);
  const shown = useRef<HTMLDivElement>(null);
  // The form had the focus and has closed, so the focus is moved back.
  useLayoutEffect(() => void (endings > 0 && shown.current?.querySelector("button")?.focus()), [endings]);
  function end(): void {
    setTyped(undefined);
    setEndings(endings + 1);
  }
  if (typed !== undefined) return <RenameForm session={session} typed={typed} onTyped={setTyped} onEnd={end} />;
  return (
    <div class="row" ref={shown}>
      <h2 class="clip" dir="auto" title={titleOf(session)}>
        {titleOf(session)}
      </h2>
      <IconButton icon="edit" label="Rename" onClick={() => setTyped(titleOf(session).slice(0, MAX_NAME_LENGTH))} />
    </div>
  );
}
