// A memory's text, and the ways to change it.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import * as v from "valibot";
import { dateTime } from "../../lib/format/units";
import { isOnServer, type Memory } from "../../lib/memories/model/memory";
import type { ChangeResult } from "../../lib/service/commands/types";
import { hash64 } from "../../lib/transcript/hash";
import { type Action, useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { useTabState } from "../../lib/view/stored-state";
import { Markdown, TextBox } from "../transcript/pieces";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Form } from "../ui/fields";
import { Notice, Outcome } from "../ui/notice";
import { Diff } from "./diff";

export async function unlessChanged(result: Promise<ChangeResult>): Promise<void> {
  if ((await result) === "changed")
    throw new Error("It has changed on the server meanwhile, so nothing was done. This is how it is now.");
}

/** A correction that is being typed. `began` is the text that it is to replace. */
const DraftSchema = v.object({ began: v.string(), typed: v.string() });
type Draft = v.InferOutput<typeof DraftSchema>;

interface EditorProps {
  memory: Memory;
  draft: Draft;
  onDraft: (draft: Draft) => void;
  onEnd: (done?: string) => void;
}

/** The typed text is kept, even if the memory changes or disappears meanwhile. */
function Editor({ memory, draft: { began, typed }, onDraft, onEnd }: EditorProps): JSX.Element {
  const commands = useCommands();
  const save = useAction();
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => field.current?.focus(), []);
  const hasChangedElsewhere =
    !save.busy && (!isOnServer(memory) || (memory.text !== began && memory.text !== typed.trimEnd()));

  async function submit(over: string): Promise<void> {
    onDraft({ began: over, typed });
    if ((await commands.correctMemory(memory.uri, hash64(over), typed)) === "done")
      onEnd("Corrected, and read back from the server");
  }

  return (
    <Form action={save} work={() => submit(began)}>
      <textarea
        ref={field}
        aria-label="Text of the memory"
        dir="auto"
        rows={Math.min(20, Math.max(4, typed.split("\n").length + 1))}
        value={typed}
        onInput={(event) => onDraft({ began, typed: event.currentTarget.value })}
      />
      {hasChangedElsewhere && (
        <div class="stack" role="alert">
          <Notice tone="warn">
            It has {isOnServer(memory) ? "changed" : "been removed"} on the server since you began, so your text has not
            been saved.
          </Notice>
          {isOnServer(memory) && <Diff before={began} after={memory.text} />}
        </div>
      )}
      <div class="row wrap">
        {!hasChangedElsewhere && (
          <button type="submit" class="primary" aria-busy={save.busy}>
            Save the correction
          </button>
        )}
        {hasChangedElsewhere && isOnServer(memory) && (
          <ActionButton class="danger" action={save} work={() => submit(memory.text)}>
            Overwrite that change
          </ActionButton>
        )}
        <button type="button" onClick={() => onEnd()}>
          Cancel
        </button>
        <Outcome action={save} />
      </div>
    </Form>
  );
}

function ForgetDialog({
  memory: { uri, text },
  onEnd,
}: {
  memory: Memory;
  onEnd: (done?: string) => void;
}): JSX.Element {
  const commands = useCommands();
  const action = useAction();
  const forget = (): Promise<void> => unlessChanged(commands.forgetMemory(uri, hash64(text))).then(() => onEnd());
  return (
    <Dialog title="Forget a memory" onClose={() => onEnd()}>
      <p>All of this is deleted from the memory server, and no agent is given it again:</p>
      <TextBox text={text} />
      <p class="dim">
        Keptlog keeps a copy, so you can undo it. The sessions that taught it stay on the server, and a conversation
        that was already given it still has it.
      </p>
      <div class="row wrap">
        <ActionButton class="danger" action={action} work={forget}>
          Forget this memory
        </ActionButton>
        <button type="button" onClick={() => onEnd()}>
          Keep it
        </button>
        <Outcome action={action} />
      </div>
    </Dialog>
  );
}

function Gone({
  memory: { uri, forgottenAt, changedAt },
  action,
  isOffline,
}: {
  memory: Memory;
  action: Action;
  isOffline: boolean;
}): JSX.Element {
  const commands = useCommands();
  return (
    <Notice tone="info" live>
      <p>
        {forgottenAt ? `Forgotten on ${dateTime(forgottenAt)}` : `Found removed on ${dateTime(changedAt)}`}. The server
        no longer has it, and this is Keptlog's copy.
      </p>
      <ActionButton action={action} disabled={isOffline} work={() => unlessChanged(commands.putBackMemory(uri))}>
        {forgottenAt ? "Undo: put it back" : "Put it back"}
      </ActionButton>
    </Notice>
  );
}

export function MemoryText({ memory, isOffline }: { memory: Memory; isOffline: boolean }): JSX.Element {
  const putBack = useAction();
  const [doing, setDoing] = useState<{ what?: "forget"; done?: string }>({});
  const correct = useRef<HTMLButtonElement>(null);
  const [draft, setDraft] = useTabState(`correction of ${memory.uri}`, v.optional(DraftSchema), undefined);
  function onEnd(done?: string): void {
    setDraft(undefined);
    setDoing({ done: done ?? "" });
  }
  // The editor had the focus and has closed, so the focus is moved back.
  useEffect(
    () => void (doing.done !== undefined && document.activeElement === document.body && correct.current?.focus()),
    [doing],
  );
  const offline = { disabled: isOffline, title: isOffline ? "The memory server is needed for this" : undefined };
  if (draft) return <Editor memory={memory} draft={draft} onDraft={setDraft} onEnd={onEnd} />;
  return (
    <>
      {!isOnServer(memory) && <Gone memory={memory} action={putBack} isOffline={isOffline} />}
      <div class={isOnServer(memory) ? "memory-text" : "memory-text dim"} dir="auto">
        <Markdown text={memory.text} />
      </div>
      <div class="row wrap">
        {isOnServer(memory) && (
          <>
            <button
              type="button"
              ref={correct}
              {...offline}
              onClick={() => setDraft({ began: memory.text, typed: memory.text })}
            >
              Correct
            </button>
            <button type="button" {...offline} onClick={() => setDoing({ what: "forget" })}>
              Forget
            </button>
          </>
        )}
        <Outcome
          action={doing.done ? { ...putBack, done: true, error: undefined } : putBack}
          done={doing.done || undefined}
        />
      </div>
      {doing.what === "forget" && <ForgetDialog memory={memory} onEnd={onEnd} />}
    </>
  );
}
