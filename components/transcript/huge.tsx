import type { ComponentChild, JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { bytes, number } from "../../lib/format/units";
import type { SearchTarget } from "./use-match-highlights";

const WINDOW = 50_000;
/** Rendering more characters at once would freeze the page. */
const MAX_AT_ONCE = 1_000_000;
/** Windows overlap by this much, so that a match is complete in the window where it starts. */
const OVERLAP = 200;

interface HugeProps {
  text: string;
  searchTarget: SearchTarget | undefined;
  children: (shown: string) => ComponentChild;
}

function Windows({ text, searchTarget, children }: HugeProps): JSX.Element {
  const last = Math.ceil(text.length / WINDOW) - 1;
  const starts = useMemo(
    () => (searchTarget ? Array.from(text.matchAll(searchTarget.matcher), ({ index }) => index) : []),
    [text, searchTarget?.matcher],
  );
  const found = starts[searchTarget?.piece?.text === text ? searchTarget.piece.nth : 0];
  const foundIn = Math.floor((found ?? 0) / WINDOW);
  const [at, setAt] = useState(foundIn);
  useLayoutEffect(() => void (found !== undefined && setAt(foundIn)), [found]);
  const [from, to] = [at * WINDOW, (at + 1) * WINDOW + (found === undefined ? 0 : OVERLAP)];
  const unshown = (isOutside: (start: number) => boolean): JSX.Element => (
    <span hidden data-unshown={starts.filter(isOutside).length} />
  );
  const go = (label: string, part: number): JSX.Element => (
    <button
      type="button"
      aria-disabled={part === at || part < 0 || part > last}
      onClick={() => setAt(Math.max(0, Math.min(last, part)))}
    >
      {label}
    </button>
  );
  return (
    <>
      <div class="row wrap">
        {go("Start", 0)}
        {go("Earlier", at - 1)}
        {go("Later", at + 1)}
        {go("End", last)}
        <span class="dim" role="status">
          Part {number(at + 1)} of {number(last + 1)}, {bytes(text.length)} in all
        </span>
      </div>
      {unshown((start) => start < from)}
      {children(text.slice(from, to))}
      {unshown((start) => start >= to)}
    </>
  );
}

/** Long text shows its start, and the rest on demand: all at once, or a window at a time. */
export function HugeText({ text, searchTarget, children }: HugeProps): JSX.Element {
  const [asked, setAsked] = useState(false);
  const isLong = text.length > WINDOW;
  if (text.length > MAX_AT_ONCE)
    return (
      <Windows text={text} searchTarget={searchTarget}>
        {children}
      </Windows>
    );
  const cut = isLong && !asked && !(searchTarget && text.slice(WINDOW - OVERLAP).search(searchTarget.matcher) >= 0);
  return (
    <>
      {children(cut ? text.slice(0, WINDOW) : text)}
      {cut && (
        <div>
          <button type="button" onClick={() => setAsked(true)}>
            Show all {bytes(text.length)}
          </button>
        </div>
      )}
    </>
  );
}
