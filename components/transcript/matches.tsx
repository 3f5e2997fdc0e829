// Counts the matches of a find, and steps through them.
import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { number } from "../../lib/format/units";
import { parseSearch } from "../../lib/search/query";
import { piecesOf } from "../../lib/search/searchable";
import type { WordMatcher } from "../../lib/search/words";
import { byPosition, type Position } from "../../lib/transcript/ids";
import type { FullMessage } from "../../lib/transcript/message";
import type { Session } from "../../lib/transcript/session";
import { IconButton } from "../ui/buttons";
import { type MessageMatch, useFind } from "./use-find";
import { type SearchTarget, useMatchHighlights } from "./use-match-highlights";

export interface MatchesProps {
  session: Session;
  scroller: RefObject<HTMLElement | null>;
  text: string;
  /** The total number of steps forward that the reader has requested. */
  steps: number;
  /** The reader's position. */
  here: () => Position | undefined;
  /** The reader has come back to where they were, so the view must not move until they ask for a match. */
  resumes: boolean;
  /** Increases whenever the view jumps to another place. */
  jumps: number;
  /** The id of the current match's message. `target` is its content, once that has loaded. */
  targetId: string | undefined;
  target: FullMessage | undefined;
  onGo: (id: string) => void;
  onSearchTarget: (searchTarget: SearchTarget | undefined) => void;
}

function searchTargetIn(words: WordMatcher, full: FullMessage | undefined, nth: number): SearchTarget | undefined {
  const pieces = full?.blocks.flatMap(piecesOf) ?? [];
  const [matcher, anyWord] = [words.matcherFor(pieces.join("\n")), words.matcherFor("")];
  if (!matcher) return undefined;
  const searchTarget: SearchTarget = { messageId: full?.message.id, nth, matcher, anyWord: anyWord ?? matcher };
  let before = 0;
  for (const text of pieces) {
    const count = text.match(matcher)?.length ?? 0;
    if (nth < before + count) return { ...searchTarget, piece: { text, nth: nth - before } };
    before += count;
  }
  return searchTarget;
}

const countIn = (found: readonly MessageMatch[]): number => found.reduce((sum, { count }) => sum + count, 0);

/** `index` is negative while no match is the current one. */
function describeMatches(index: number, total: number): string {
  if (total === 0) return "No match";
  return index < 0 ? plural(total, "match", "matches") : `${number(index + 1)} of ${number(total)}`;
}

export function Matches({
  session,
  scroller,
  text,
  steps,
  here,
  resumes,
  jumps,
  targetId,
  target,
  onGo,
  onSearchTarget,
}: MatchesProps): JSX.Element {
  const found = useFind(session.id, text, session.savedAt);
  const words = useMemo(() => parseSearch(text, 0).words, [text]);
  const [at, setAt] = useState({ words, id: targetId, nth: 0, isChosen: false });
  const nth = at.words === words && at.id === targetId ? at.nth : 0;
  const searchTarget = useMemo(() => searchTargetIn(words, target, nth), [words, target?.message.id, nth, at]);
  /** The words with which the find was opened. */
  const [firstWords] = useState(words);
  const staysPut = resumes && words === firstWords && !at.isChosen;
  useMatchHighlights(scroller, searchTarget, staysPut);
  useLayoutEffect(() => onSearchTarget(searchTarget), [searchTarget]);

  const total = countIn(found ?? []);
  const place = found?.findIndex(({ id }) => id === targetId) ?? -1;
  const index = place < 0 ? -1 : countIn(found?.slice(0, place) ?? []) + nth;
  function goTo(wanted: number): void {
    let left = ((wanted % total) + total) % total;
    for (const { id, count } of found ?? []) {
      if (left < count) {
        setAt({ words, id, nth: left, isChosen: true });
        if (id !== targetId || !target) onGo(id);
        return;
      }
      left -= count;
    }
  }
  /** The number of matches above the reader's position. */
  function countAbove(): number {
    const position = here();
    return position ? countIn(found?.filter((match) => byPosition(match, position) < 0) ?? []) : 0;
  }
  const step = (by: number): void => goTo(index < 0 ? countAbove() + Math.min(by, 0) : index + by);
  // Steps that are requested before the matches are known are applied once they are.
  const taken = useRef({ steps: 0, words: undefined as WordMatcher | undefined });
  const jumpsWhenAsked = useMemo(() => jumps, [words]);
  useLayoutEffect(() => {
    if (!found) return;
    const [by, isNew] = [steps - taken.current.steps, taken.current.words !== words];
    taken.current = { steps, words };
    const isElsewhere = by === 0 && (staysPut || jumps !== jumpsWhenAsked);
    // A new find starts at the next match, or at the last one if none follows.
    if (isNew && index < 0 && !isElsewhere) goTo(Math.min(countAbove(), total - 1) + by);
    else if (by !== 0) step(by);
  }, [words, steps, found === undefined]);
  return (
    <>
      <span class="dim" role="status">
        {text.trim() && (found ? describeMatches(index, total) : "Looking…")}
      </span>
      <IconButton icon="up" label="Previous match" disabled={total === 0} onClick={() => step(-1)} />
      <IconButton icon="down" label="Next match" disabled={total === 0} onClick={() => step(1)} />
    </>
  );
}
