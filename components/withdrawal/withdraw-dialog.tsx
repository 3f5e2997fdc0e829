// Asks for confirmation before sessions are taken back or replaced, and shows everything that would be removed.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import type { SessionId } from "../../lib/transcript/ids";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import type { Consent, RelatedMemory, WithdrawalReview } from "../../lib/withdrawal/model/withdrawal";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Notice, Outcome } from "../ui/notice";
import { MemoryChoice } from "./memory-choice";
import { CannotRemove, LostRows, ReplaceCost, Secrets, TakeBackCost, VaultEntries } from "./review-parts";
import { useReview } from "./use-review";
import "./withdrawal.css";
import type { Withdrawal } from "../../lib/transcript/withdrawal";

type Kind = Withdrawal["kind"];

const consentTo = ({ sessionId, agreed, vault }: WithdrawalReview, chosen: RelatedMemory[]): Consent => ({
  sessionId,
  agreed,
  vault: vault.map(({ owner, field }) => ({ owner, field })),
  memories: chosen.filter((memory) => memory.sessionId === sessionId).map(({ uri, hash }) => ({ uri, hash })),
});

interface DecisionProps {
  kind: Kind;
  reviews: WithdrawalReview[];
  offered: RelatedMemory[];
  onClose: () => void;
}

function Decision({ kind, reviews, offered, onClose }: DecisionProps): JSX.Element {
  const commands = useCommands();
  const action = useAction();
  const [chosen, setChosen] = useState<ReadonlySet<string>>(new Set());
  const toForget = offered.filter(({ uri }) => chosen.has(uri));
  const agree = (): Promise<void> =>
    commands
      .withdraw(
        kind,
        reviews.map((review) => consentTo(review, toForget)),
      )
      .then(onClose);
  const verb =
    kind === "replace"
      ? reviews.length > 1
        ? "Replace them"
        : "Replace it"
      : reviews.length > 1
        ? "Take them back"
        : "Take it back";
  return (
    <>
      {kind === "replace" ? <ReplaceCost reviews={reviews} /> : <TakeBackCost reviews={reviews} />}
      <LostRows kind={kind} reviews={reviews} />
      {kind === "replace" &&
        reviews.map((review) => <Secrets key={review.sessionId} review={review} named={reviews.length > 1} />)}
      <VaultEntries kind={kind} reviews={reviews} />
      <MemoryChoice
        offered={offered}
        running={reviews.some(({ running }) => running > 0)}
        many={reviews.length > 1}
        chosen={chosen}
        onChange={setChosen}
      />
      <CannotRemove kind={kind} />
      <div class="row wrap decision">
        <ActionButton class="danger" action={action} work={agree}>
          {verb}
          {toForget.length > 0 && `, and forget ${plural(toForget.length, "memory", "memories")}`}
        </ActionButton>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
        <Outcome action={action} />
      </div>
    </>
  );
}

function WithdrawDialog({ kind, ids, onClose }: { kind: Kind; ids: SessionId[]; onClose: () => void }): JSX.Element {
  const [round, setRound] = useState(0);
  const reviewing = useReview(kind, ids, round);
  const what = ids.length > 1 ? plural(ids.length, "session") : "the session";
  return (
    <Dialog title={kind === "replace" ? `Replace ${what} on the server` : `Take back ${what}`} onClose={onClose}>
      <div class="stack withdrawal">
        {reviewing.state === "read" && <Decision kind={kind} {...reviewing} onClose={onClose} />}
        {reviewing.state === "reading" && (
          <div class="row" role="status">
            <span>Reading what the server holds…</span>
            <progress
              class="grow"
              aria-label="Reading"
              {...(reviewing.total > 1 && { max: reviewing.total, value: reviewing.done })}
            />
            <button type="button" onClick={onClose}>
              Cancel
            </button>
          </div>
        )}
        {reviewing.state === "failed" && (
          <Notice tone="error" live>
            <p>Nothing was changed. {reviewing.error}</p>
            <button type="button" onClick={() => setRound(round + 1)}>
              Read again
            </button>
          </Notice>
        )}
      </div>
    </Dialog>
  );
}

interface WithdrawButtonProps {
  kind: Kind;
  ids: SessionId[];
  title?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

export function WithdrawButton({ kind, ids, children, ...rest }: WithdrawButtonProps): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" {...rest} onClick={() => setOpen(true)}>
        {children}
      </button>
      {open && <WithdrawDialog kind={kind} ids={ids} onClose={() => setOpen(false)} />}
    </>
  );
}
