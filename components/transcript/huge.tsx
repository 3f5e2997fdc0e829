import type { ComponentChild, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { bytes, number } from "../../lib/format/units";

const WINDOW = 50_000;
/** Any more at once would freeze the page. */
const MOST_AT_ONCE = 1_000_000;
/** A match stays whole in the window that it starts in. */
const OVERLAP = 200;

interface HugeProps {
  text: string;
  sought: RegExp | undefined;
  children: (shown: string) => ComponentChild;
}

function Windows({ text, found, children }: Omit<HugeProps, "sought"> & { found: number }): JSX.Element {
  const last = Math.ceil(text.length / WINDOW) - 1;
  const foundIn = Math.max(0, Math.floor(found / WINDOW));
  const [at, setAt] = useState(foundIn);
  useEffect(() => void (found >= 0 && setAt(foundIn)), [found]);
  const go = (label: string, to: number): JSX.Element => (
    <button
      type="button"
      aria-disabled={to === at || to < 0 || to > last}
      onClick={() => setAt(Math.max(0, Math.min(last, to)))}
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
      {children(text.slice(at * WINDOW, (at + 1) * WINDOW + (found >= 0 ? OVERLAP : 0)))}
    </>
  );
}

/** Long text shows its start, and the rest on demand: all at once, or a window at a time. */
export function HugeText({ text, sought, children }: HugeProps): JSX.Element {
  const [asked, setAsked] = useState(false);
  const isLong = text.length > WINDOW;
  const isHuge = text.length > MOST_AT_ONCE;
  const from = isHuge ? 0 : WINDOW - OVERLAP;
  const found = useMemo(() => (sought && isLong ? text.slice(from).search(sought) : -1), [text, sought]);
  if (isHuge)
    return (
      <Windows text={text} found={found}>
        {children}
      </Windows>
    );
  const cut = isLong && !asked && found < 0;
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
