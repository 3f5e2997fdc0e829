// Each change to a memory, newest first, with the turns that made it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { dateTime } from "../../lib/format/units";
import { describeTurns, isByUser, isOnServer, isRemoval, type MemoryOrigin } from "../../lib/memories/model/memory";
import { hash64 } from "../../lib/transcript/hash";
import { useCommands } from "../../lib/view/app";
import { sessionLink } from "../../lib/view/routes";
import { ActionButton } from "../ui/buttons";
import { Diff } from "./diff";
import { unlessChanged } from "./memory-text";
import type { Blame } from "./use-memories";

const AT_FIRST = 10;

function Cause({ origin, titles }: { origin: MemoryOrigin; titles: Blame["titles"] }): JSX.Element {
  const [title, [first]] = [titles.get(origin.sessionId), origin.turns];
  const archive = `archive ${origin.archive} of ${origin.memoryId}`;
  if (title === undefined) return <span class="dim">by a session that is no longer in this browser, {archive}</span>;
  return (
    <a href={sessionLink(origin.sessionId, first?.messageId)} title={`Extracted from ${archive}`}>
      {title}, {first ? describeTurns(origin) : "turns that are not recorded here"}
    </a>
  );
}

export function History({ memory, history, titles, isOffline }: Blame & { isOffline: boolean }): JSX.Element {
  const commands = useCommands();
  const [limit, setLimit] = useState(AT_FIRST);
  const last = history.at(-1);
  const undoesTo = memory && isOnServer(memory) && last?.text.trim() === memory.text.trim() ? last.before : undefined;
  return (
    <section class="stack" aria-label="History">
      <h3>History</h3>
      <ol class="plain stack changes">
        {history
          .slice(-limit)
          .reverse()
          .map((change) => (
            <li key={change.id} class="stack">
              <div class="row wrap">
                <strong>{change.change === "updated" ? "changed" : change.change}</strong>
                <span class="row wrap grow break">
                  {change.origins.map((origin, i) => (
                    <span key={i}>
                      {i > 0 && "with "}
                      <Cause origin={origin} titles={titles} />
                    </span>
                  ))}
                  {change.origins.length === 0 && (
                    <span class="dim">{isByUser(change) ? "by you" : "no known origin"}</span>
                  )}
                </span>
                {memory && undoesTo && change === last && (
                  <ActionButton
                    disabled={isOffline}
                    title="Gives it back the text that it had before"
                    work={() => unlessChanged(commands.undoMemoryChange(memory.uri, hash64(memory.text), undoesTo))}
                  >
                    Undo
                  </ActionButton>
                )}
                <time class="tag dim">{dateTime(change.at)}</time>
              </div>
              {isRemoval(change) ? (
                <Diff before={change.text} after="" />
              ) : (
                <Diff before={change.before ?? ""} after={change.text} />
              )}
            </li>
          ))}
      </ol>
      {history.length > limit && (
        <button type="button" onClick={() => setLimit(limit * 5)}>
          Show earlier changes
        </button>
      )}
      {history.length <= limit && history[0]?.change !== "added" && (
        <p class="dim">
          No known origin: the server made it by itself, or from something that Keptlog did not deliver.
        </p>
      )}
    </section>
  );
}
